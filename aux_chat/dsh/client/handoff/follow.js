// Takes the page, and what is typed in it, from a source to its successor.

import { post } from '../commands.js'
import constants from '../constants.json' with { type: 'json' }
import { addToDraft, composerOf, hasDraft } from '../drafts.js'
import { conversationAround, isSending, moveAttachments, settleSubmission } from '../internals.js'
import { listen, React, shownSession, sleep, until, viewsOf } from '../kit.js'
import { reportFailure } from '../notices.js'

/**
 * @typedef {import('../types.js').Context} Context
 * @typedef {{sessionId: string, at?: string}} Successor
 */

/** The page moves only once the keys have been still for this long. */
const PAUSE_MS = 1_000

let typingUntil = 0
/** @type {Map<string, Promise<void>>} the moves under way, by successor */
const moves = new Map()

/** Asks for a handoff, and follows it if it has happened. The banner shows one that must wait. */
export async function handOff(
  /** @type {Context} */ ctx,
  /** @type {string} */ sessionId,
  task = '',
) {
  const { state, newSessionId, at } = await post('handoff/start', { sessionId, task })
  if (state === 'done' && newSessionId !== sessionId) {
    await goTo(ctx, sessionId, { sessionId: newSessionId, at })
  }
}

/** Follows a handoff that happens while this page shows its source. A page load never jumps. */
export function followHandoffs(/** @type {Context} */ ctx) {
  /** @type {{sourceId?: string, successorId?: string}} */
  let seen = {}
  function look() {
    const sourceId = shownSession(ctx)
    const views = sourceId && viewsOf(ctx.sessions.list.getSnapshot().byId[sourceId])
    const before = seen
    seen = views ? { sourceId, successorId: views.handoffTo?.sessionId } : {}
    const isNew = before.sourceId === sourceId && seen.successorId !== before.successorId
    if (sourceId && seen.successorId && isNew && !isBusyBeside(sourceId)) {
      reportFailure(goTo(ctx, sourceId, views.handoffTo))
    }
  }
  look()
  ctx.effect(() => ctx.sessions.list.subscribe(look))
  ctx.effect(() => ctx.uiSession.adapter.current.subscribe(look))

  const noteKey = () => {
    typingUntil = performance.now() + PAUSE_MS
  }
  listen(ctx, 'compositionend', noteKey)
  listen(ctx, 'beforeinput', ({ isComposing }) => {
    // Someone who is choosing a character may take their time.
    if (isComposing) typingUntil = Number.POSITIVE_INFINITY
    else noteKey()
  })
}

/** Tells the session's composer when the host passes one of its messages on to a successor. */
export function useMovedMessages(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const { session, eventSource } = ctx.sessions.binding(sessionId)
  React.useEffect(
    () =>
      eventSource.subscribe(() => {
        const event = eventSource.getSnapshot().change.entries?.at(-1)?.event
        if (event?.type === constants.movedEvent) settleSubmission(session, event.data.rpcId)
      }),
    [session, eventSource],
  )
}

/** Whether the user is in a side chat, which would leave the screen along with its parent. */
function isBusyBeside(/** @type {string} */ sourceId) {
  const around = conversationAround(document.activeElement)
  return around !== null && around.getAttribute('data-conversation-session') !== sourceId
}

/** @param {Context} ctx @param {string} sourceId @param {Successor} successor */
export function goTo(ctx, sourceId, successor) {
  const { sessionId } = successor
  if (!moves.has(sessionId)) {
    const move = moveTo(ctx, sourceId, successor).finally(() => moves.delete(sessionId))
    moves.set(sessionId, move)
  }
  return /** @type {Promise<void>} */ (moves.get(sessionId))
}

/** @param {Context} ctx @param {string} sourceId @param {Successor} successor */
async function moveTo(ctx, sourceId, { sessionId, at }) {
  if (shownSession(ctx) !== sourceId) return
  const from = composerOf(ctx, sourceId)
  await until(ctx.sessions.list, (list) => list.byId[sessionId])
  await until(ctx.workspaces.list, (list) => !list.archivedSessionIds.includes(sessionId))
  await ctx.sessions.using(sessionId, { source: 'auxChat' }, async () => {
    // Once we have acknowledged, the host no longer passes on a message that is on its way.
    while (shownSession(ctx) === sourceId && isInUse(from)) await sleep(20)
    if (shownSession(ctx) !== sourceId) return
    moveDraft(ctx, from, sessionId)
    ctx.uiWorkspace.openSession(sessionId)
  })
  // An old record may be gone from the journal, and then there is nothing to acknowledge.
  if (at) await post('handoff/acknowledge', { sessionId, at }).catch(() => {})
}

const isInUse = (/** @type {any} */ composer) =>
  isSending(composer) || (hasDraft(composer) && performance.now() < typingUntil)

/** @param {Context} ctx @param {any} from a composer @param {string} toSessionId */
function moveDraft(ctx, from, toSessionId) {
  const to = composerOf(ctx, toSessionId)
  moveAttachments(ctx, from, to, toSessionId)
  const draft = from.draftSnapshot
  if (!draft.text.trim()) return
  if (to.draftSnapshot.text.trim()) addToDraft(to, draft.text)
  else to.setDraft(draft)
  from.setDraft('')
  from.actions.persistDraft()
}
