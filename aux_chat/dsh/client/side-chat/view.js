// What Python has published about a side chat, and the line that tells it to the user.

import { viewsOf } from '../kit.js'
import { t } from '../locale.js'

/** @returns {import('../types.js').AuxView | undefined} */
export const viewOf = (/** @type {any} */ row) => viewsOf(row)?.aux ?? undefined

/** @param {import('../types.js').AuxView} view */
export function describeInheritance({ shared, inherited: { form, entries, omitted } }) {
  if (shared.active) return t('has.shared', { n: shared.messages })
  let has = omitted ? 'has.latest' : 'has.all'
  if (form === 'summary') has = 'has.digest'
  if (!entries) has = 'has.nothing'
  // Where there were messages but no request yet, "it was empty" would be untrue.
  const why = shared.reason === 'empty' && entries + omitted > 0 ? '' : t(`why.${shared.reason}`)
  return `${t(has, { n: entries, omitted })} ${why}`.trim()
}
