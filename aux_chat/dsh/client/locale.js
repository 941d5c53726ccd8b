// Gives DSH our translations. Python reads the same file.

import FAILURES from './failures.json' with { type: 'json' }
import TEXTS from './texts.json' with { type: 'json' }

/** As a slot's `locale` option, it redraws the component when the language changes. */
export const NAMESPACE = 'aux-chat'

/** @type {import('./types.js').Translate} */
export let t = (key) => key

let language = () => 'en'

/** Picks from the translations that Python has sent. */
export const translated = (/** @type {Record<string, string>} */ text) =>
  text[language().split('-')[0]] || text.en

/** @param {import('./types.js').Context} ctx */
export function registerTexts(ctx) {
  /** @type {[string, Record<string, string>][]} */
  const all = Object.entries({ ...TEXTS, ...FAILURES })
  const inLanguage = (/** @type {string} */ name) =>
    Object.fromEntries(all.map(([key, text]) => [key, text[name] ?? key]))
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en: inLanguage('en'), zh: inLanguage('zh') }))
  t = ctx.locale.bind(NAMESPACE)
  language = () => ctx.locale.getSnapshot().active
}
