// A session's model-visible history as of one log position. Logs only grow, so the position
// alone freezes it: nothing is copied, and it can be rebuilt after a restart.

import { createHash } from 'node:crypto'
import { restoreSession } from './internals.js'

/**
 * @typedef {object} History
 * @property {number} throughSeq
 * @property {import('./types.js').HostMessage[]} messages
 * @property {number} [revision] changes whenever an earlier message does
 * @property {any} toolHistory
 * @property {any} header the config and tools of the last request, if there was one
 * @property {number | undefined} contextWindow
 */

/** DSH 0.2.2 declares it once a session has been in plan mode, and then for good. */
const LATE_TOOL = 'exit_plan_mode'

/** @type {WeakMap<object, Map<string, History>>} the latest that each session has read of others */
const heldBy = new WeakMap()
/** @type {WeakMap<object, string>} */
const toolDigests = new WeakMap()

/** @returns {History} */
function capture(
  /** @type {import('./types.js').Session} */ session,
  throughSeq = session.seq - 1,
) {
  return {
    throughSeq,
    messages: session.deriveMessages(),
    revision: session.surface.contentGeneration,
    toolHistory: session.toolHistory?.(),
    header: session.requestHeader(),
    contextWindow: session.requestContext()?.contextWindow,
  }
}

/**
 * Reads a session, live or on disk, without waking it.
 * @template T
 * @param {import('./types.js').Context} ctx
 * @param {string} sessionId
 * @param {(observation: any) => T} read
 */
export async function observe(ctx, sessionId, read, projectionMode = 'none') {
  const observation = await ctx.sessionQuery.observeSession(sessionId, { projectionMode })
  try {
    return read(observation)
  } finally {
    observation[Symbol.dispose]()
  }
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {{sessionId: string, throughSeq: number | null}} position null is now
 * @param {import('./types.js').Session} [reader] keeps the result at hand for as long as it lives
 * @returns {Promise<History>}
 */
export async function historyAt(ctx, { sessionId, throughSeq }, reader) {
  const held = heldBy.get(reader) ?? new Map()
  if (held.get(sessionId)?.throughSeq === throughSeq) return held.get(sessionId)

  const live = ctx.sessions.get(sessionId)
  const history =
    live && (throughSeq === null || throughSeq === live.seq - 1)
      ? capture(live)
      : await observe(ctx, sessionId, (log) => {
          const last = throughSeq ?? log.cursor
          if (last > log.cursor) throw new Error(`the log of ${sessionId} ends before ${last}`)
          return capture(restoreSession(log, log.events.slice(0, last + 1), ctx), last)
        })
  if (reader) heldBy.set(reader, held.set(sessionId, history))
  return history
}

/** What, besides its messages, a request must share with another to share its cache. */
export function describeRequest(/** @type {any} */ config, /** @type {any[]} */ tools = []) {
  if (!toolDigests.has(tools)) {
    const lasting = JSON.stringify(tools.filter(({ name }) => name !== LATE_TOOL))
    toolDigests.set(tools, createHash('sha256').update(lasting).digest('hex'))
  }
  const { provider, model, reasoningEffort } = config
  return { model: { provider, model, reasoningEffort }, tools: toolDigests.get(tools) }
}
