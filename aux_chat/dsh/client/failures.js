// Says Python's messages in the page's language. As with gettext, the English message is the key.
// So the wire, the journal and the log hold plain sentences, and any window can say them its way.

import FAILURES from './failures.json' with { type: 'json' }
import { t } from './locale.js'
import TEXTS from './texts.json' with { type: 'json' }

export const CODE = /^aux-chat\/([a-z-]+): /

const PATTERNS = Object.keys(FAILURES).map((key) => {
  const literals = key.split(/\{\d}/).map((part) => part.replace(/[^\w ]/g, '\\$&'))
  return { key, pattern: new RegExp(`^${literals.join('(.*?)')}$`, 's') }
})

/** @returns {string | undefined} */
function lookUp(/** @type {string} */ message) {
  for (const { key, pattern } of PATTERNS) {
    const values = pattern.exec(message)?.slice(1)
    if (values) return t(key, { ...values.map((each) => lookUp(each) ?? each) })
  }
  return undefined
}

/** Says a warning, or a reply to a typed command. One that is not known stays as it is. */
export function say(/** @type {string} */ message) {
  const [key] =
    Object.entries(TEXTS).find(([, each]) => Object.values(each).includes(message)) ?? []
  return key ? t(key) : (lookUp(message) ?? message)
}

/** Says an error's cause and its fix, without the code, which is there for programs. */
export function explain(/** @type {string} */ error) {
  const text = error.replace(CODE, '')
  return lookUp(text) ?? t('failure', { text })
}
