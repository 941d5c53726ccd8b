// Tells Python what this page shows and where it holds unsent text, so that no handoff cuts in.

import { post } from '../commands.js'
import { composerOf, hasDraft } from '../drafts.js'
import { isSending, sessionsWithStoredDrafts } from '../internals.js'
import { listen, newId, React, shownSession } from '../kit.js'

/** @typedef {import('../types.js').Context} Context */

const REPEAT_MS = 5_000
const WINDOW_ID = newId()
const BROWSER_KEY = 'dsh-aux-chat.browser'

/** @type {Map<object, string>} the session of each field on screen that holds unsent text */
const filled = new Map()
let reportIfChanged = () => {}

/** @param {Context} ctx */
export function reportPresence(ctx) {
  const browserId = localStorage.getItem(BROWSER_KEY) ?? newId()
  localStorage.setItem(BROWSER_KEY, browserId)
  let reported = ''
  const send = (/** @type {object} */ presence) => {
    reported = JSON.stringify(presence)
    // The next repeat makes up for one that is lost.
    post('handoff/presence', { windowId: WINDOW_ID, browserId, ...presence }).catch(() => {})
  }
  const stored = () => ({ storedDrafts: sessionsWithStoredDrafts() })
  const present = () => ({ shown: shownSession(ctx), drafts: [...filled.values()], ...stored() })
  reportIfChanged = () => {
    const presence = present()
    if (JSON.stringify(presence) !== reported) send(presence)
  }
  reportIfChanged()
  ctx.effect(() => ctx.uiSession.adapter.current.subscribe(reportIfChanged))
  listen(ctx, 'storage', reportIfChanged)
  listen(ctx, 'pagehide', () => send(stored()))
  ctx.effect(() => {
    const timer = setInterval(() => send(present()), REPEAT_MS)
    return () => clearInterval(timer)
  })
}

/** Counts a field as a draft in that session, for as long as it is drawn and has text. */
export function useReportedDraft(/** @type {string} */ sessionId, /** @type {boolean} */ hasText) {
  React.useEffect(() => {
    if (!hasText) return undefined
    const field = {}
    filled.set(field, sessionId)
    reportIfChanged()
    return () => {
      filled.delete(field)
      reportIfChanged()
    }
  }, [sessionId, hasText])
}

/** The browser's storage has neither attachments nor a message on its way, so this adds them. */
export function useReportedComposer(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const composer = composerOf(ctx, sessionId)
  const subscribe = React.useCallback(
    (/** @type {() => void} */ listener) => composer.state.subscribe(listener),
    [composer],
  )
  useReportedDraft(
    sessionId,
    React.useSyncExternalStore(subscribe, () => hasDraft(composer) || isSending(composer)),
  )
}
