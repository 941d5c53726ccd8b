// What Python has published about a side chat, and the line that tells it to the user.

import { viewsOf } from '../kit.js'
import { t } from '../locale.js'

const LABEL_CHARS = 24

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

/** @param {import('../types.js').AuxView} view @param {any} parent its row */
export function describeLag({ steps, running, follows, keeping }, parent) {
  if (keeping) return t('keeping')
  const now = parent?.projectionValues?.sessionStats?.steps
  if (typeof steps !== 'number' || now === undefined) return ''
  const n = Math.max(now - steps, parent.running && !running ? 1 : 0)
  const lag = n > 0 ? t(n === 1 ? 'lag.one' : 'lag.many', { n }) : t('lag.none')
  return `${lag} ${t(follows ? 'lag.follows' : 'lag.pinned')}`
}

/**
 * The first question tells several chats apart, and a dot marks one that waits for the user.
 * @param {string} question @param {boolean} isWaiting
 */
export function labelOf(question, isWaiting) {
  const letters = [...(question || t('sideChat'))]
  const name = letters.slice(0, LABEL_CHARS).join('') + (letters.length > LABEL_CHARS ? '…' : '')
  return isWaiting ? `● ${name}` : name
}
