// Takes the page, and what is typed in it, from a source to its successor.

import { command } from '../commands.js'
import { addToDraft, composerOf } from '../drafts.js'
import { moveAttachments } from '../internals.js'
import { newId } from '../kit.js'
import { t } from '../locale.js'
import { notify, reportFailure } from '../notices.js'

/** @typedef {import('../types.js').Context} Context */

/** What Python has published in a session's row: see `Switch._publish` and `Link`. */
export const linksOf = (/** @type {any} */ row) => row?.projectionValues?.auxChat

const shownSession = (/** @type {Context} */ ctx) =>
  ctx.uiSession.adapter.current.getSnapshot()?.key

/** @param {Context} ctx @param {string} sessionId */
export async function handOff(ctx, sessionId) {
  const started = await command(ctx, sessionId, 'handoff-start', { operationId: newId() })
  if (started.state === 'waiting') notify(t('handoff.waiting'))
  if (started.repeated)
    await goTo(ctx, sessionId, { sessionId: started.newSessionId, at: started.at })
}

/** Only a handoff that happens while this page shows its source: a page load never jumps. */
export function followHandoffs(/** @type {Context} */ ctx) {
  /** @type {{sourceId?: string, successorId?: string}} */
  let seen = {}
  function look() {
    const sourceId = shownSession(ctx)
    const links = linksOf(ctx.sessions.list.getSnapshot().byId[sourceId])
    const before = seen
    seen = links ? { sourceId, successorId: links.handoffTo?.sessionId } : {}
    if (
      before.sourceId === sourceId &&
      seen.successorId &&
      seen.successorId !== before.successorId
    ) {
      reportFailure(goTo(ctx, sourceId, links.handoffTo))
    }
  }
  look()
  ctx.effect(() => ctx.sessions.list.subscribe(look))
  ctx.effect(() => ctx.uiSession.adapter.current.subscribe(look))
}

/** @param {Context} ctx @param {string} sourceId @param {{sessionId: string, at?: string}} successor */
export async function goTo(ctx, sourceId, { sessionId, at }) {
  const from = composerOf(ctx, sourceId)
  await until(ctx.sessions.list, (list) => list.byId[sessionId])
  // A typed `/handoff` stays in the composer until its command has answered.
  await until(from.state, ({ phase }) => phase !== 'adjudicating' && phase !== 'submitting')
  await ctx.sessions.using(sessionId, { source: 'auxChat' }, () => {
    if (shownSession(ctx) !== sourceId) return
    const to = composerOf(ctx, sessionId)
    moveAttachments(ctx, from, to, sessionId)
    const draft = from.draftSnapshot
    if (draft.text.trim()) {
      if (to.draftSnapshot.text.trim()) addToDraft(to, draft.text)
      else to.setDraft(draft)
      from.setDraft('')
      from.actions.persistDraft()
    }
    ctx.uiWorkspace.openSession(sessionId)
  })
  // An old record may be gone from the journal, and then there is nothing to acknowledge.
  if (at) await command(ctx, sessionId, 'handoff-ack', { at }).catch(() => {})
}

/** @param {any} store @param {(snapshot: any) => unknown} holds */
async function until(store, holds) {
  if (holds(store.getSnapshot())) return
  const { promise, resolve } = Promise.withResolvers()
  const stop = store.subscribe(() => holds(store.getSnapshot()) && resolve(null))
  await promise.finally(stop)
}
