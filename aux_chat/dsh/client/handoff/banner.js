// The strip above a composer: an offer, a failure to finish, or the way to the successor.

import { Button } from '../button.js'
import { post } from '../commands.js'
import { composerOf, hasDraft } from '../drafts.js'
import { h, newId, React } from '../kit.js'
import { t } from '../locale.js'
import { goTo, handOff, linksOf } from './follow.js'

/** @typedef {import('../types.js').Context} Context */

const REPEAT_REPORT_MS = 5_000
const WINDOW_ID = newId()

/** @type {Set<string>} the sessions in which "Not now" was pressed, until the page is reloaded */
const declined = new Set()

/** @param {import('../types.js').Props} props */
export function Banner({ ctx, sessionId, useSessions, useWorkspaces }) {
  const row = useSessions((/** @type {any} */ list) => list.byId[sessionId])
  const archived = useWorkspaces((/** @type {any} */ state) => state.archivedSessionIds)
  const { handoffTo: to, handoffFrom: from } = linksOf(row) ?? {}
  const [preview, decline] = useOffer(sessionId, row, to?.at)
  useDraftReports(ctx, sessionId)

  /** @param {string} label @param {() => unknown} run */
  const button = (label, run) => h(Button, { key: label, label: t(label), run })
  const start = () => handOff(ctx, sessionId)

  const lines = []
  // What went amiss matters on arrival, not for the rest of the session.
  if (from?.warnings.length && row.projectionValues.sessionStats?.turns <= 1) {
    lines.push(line(from.warnings.join(' ')))
  }
  if (to?.sessionId && !archived.includes(to.sessionId)) {
    lines.push(
      line(
        t('handoff.to'),
        button('handoff.openTo', () => goTo(ctx, sessionId, to)),
      ),
    )
  }
  if (to?.error) {
    lines.push(line(t('handoff.failed', { text: to.error }), button('handoff.finish', start)))
    lines.push(pack(to.pack))
  } else if (preview) {
    lines.push(line(t('handoff.offer'), button('handOff', start), button('handoff.later', decline)))
    lines.push(pack(preview))
  }
  return lines.length ? h('div', { className: 'aux-chat-banner', role: 'status' }, ...lines) : null
}

/** @param {string} text @param {unknown[]} buttons */
function line(text, ...buttons) {
  const label = h('span', { className: 'aux-chat-status' }, text)
  return h('div', { className: 'aux-chat-banner-row' }, label, buttons)
}

function pack(/** @type {string} */ text) {
  return h('details', null, h('summary', null, t('handoff.pack')), h('pre', null, text))
}

/**
 * Asks Python whenever a turn has ended.
 * @param {string} sessionId @param {any} row @param {string} [handedOffAt]
 * @returns {[string | null, () => void]}
 */
function useOffer(sessionId, row, handedOffAt) {
  const running = row?.running
  // A quick turn can start and end between two draws, but it changes this.
  const steps = row?.projectionValues?.sessionStats?.steps
  const [preview, setPreview] = React.useState(null)
  React.useEffect(() => {
    if (running || declined.has(sessionId)) return undefined
    let current = true
    post('handoff/offer', { sessionId }).then(
      (offer) => current && setPreview(offer.preview),
      () => {},
    )
    return () => {
      current = false
    }
  }, [running, steps, handedOffAt])
  const decline = () => {
    declined.add(sessionId)
    setPreview(null)
  }
  return [preview, decline]
}

/** So that no automatic handoff interrupts someone who is typing. */
function useDraftReports(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const composer = composerOf(ctx, sessionId)
  const typing = React.useSyncExternalStore(
    React.useCallback(
      (/** @type {() => void} */ listener) => composer.state.subscribe(listener),
      [composer],
    ),
    () => hasDraft(composer),
  )
  React.useEffect(() => {
    if (!typing) return undefined
    const report = (hasDraft = true) =>
      post('handoff/draft-report', { sessionId, windowId: WINDOW_ID, hasDraft }).catch(() => {})
    const timer = setInterval(report, REPEAT_REPORT_MS)
    report()
    return () => {
      clearInterval(timer)
      report(false)
    }
  }, [typing])
}
