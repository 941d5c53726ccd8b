// Gives DSH our translations. Python reads the same file.

import TEXTS from './texts.json' with { type: 'json' }

/** As a slot's `locale` option, it redraws the component when the language changes. */
export const NAMESPACE = 'aux-chat'

/** @type {import('./types.js').Translate} */
export let t = (key) => key

/** @param {import('./types.js').Context} ctx */
export function registerTexts(ctx) {
  const inLanguage = (/** @type {'en' | 'zh'} */ language) =>
    Object.fromEntries(Object.entries(TEXTS).map(([key, text]) => [key, text[language]]))
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en: inLanguage('en'), zh: inLanguage('zh') }))
  t = ctx.locale.bind(NAMESPACE)
}
