// Moves what is under way in one session to another, without waking the first.

import constants from '../../client/constants.json' with { type: 'json' }
import { takeFromInbox } from '../inbox.js'
import { appendRecord, moveJobs, moveSchedules } from '../internals.js'
import { wake } from './sessions.js'
import { arrives } from './work.js'

/**
 * @typedef {import('../types.js').Context} Context
 * @typedef {import('../types.js').Agent} Agent
 * @typedef {import('../types.js').HostMessage} HostMessage
 */

/** A sidecar that has died must not keep a session from its work. */
const LONGEST_HOLD_MS = 10_000

// Both outlive a plugin reload, as subagents do.
/** @type {Map<string, {fromId: string, toId: string}>} where a subagent's reports go, by its id */
const redirects = new Map()
/**
 * Where a page's messages go, by session.
 * @type {Map<string, {toId: string, until: number, announce: boolean}>}
 */
const forwards = new Map()

/** @param {Context} ctx @param {string} sessionId */
export async function backgroundWork(ctx, sessionId) {
  /** @type {{kind: string, items?: object[]}[]} */
  const activity = await ctx.waterfall('workspace/session-activity', { sessionId }, async () => [])
  return activity.flatMap(({ kind, items = [] }) => items.map((item) => ({ ...item, kind })))
}

/** @param {Agent} agent @param {HostMessage} message */
function deliver(agent, message) {
  const startsTurn = message.source.kind === 'user' || agent.status === 'idle'
  if (startsTurn) agent.followup(message)
  else agent.steer(message)
}

/**
 * Call it before a message leaves the queue, or the page that sent it takes it for cancelled.
 * @param {Agent} from @param {HostMessage} message
 */
function announceMove({ session }, { source: { rpcId } }) {
  if (rpcId) appendRecord(session, constants.movedEvent, { rpcId })
}

/** @param {Agent} agent @returns {HostMessage[]} every message that its queue has ever held */
const everQueued = ({ session }) =>
  session
    .snapshotEvents()
    .flatMap((/** @type {any} */ { type, data }) =>
      type === 'agent/inbox/spliced' ? data.inserted : [],
    )

/**
 * The messages of an earlier move. The host takes one from the queue before it logs it, so a crash
 * in between drops it. While the agent is running, one may be just there.
 * @param {Agent} from @param {Agent} to
 */
function movedBefore(from, to) {
  if (to.status !== 'idle') return []
  const ids = new Set(everQueued(from).map(({ id }) => id))
  return everQueued(to).filter(({ id }) => ids.has(id))
}

/**
 * @param {Agent} from @param {Agent} to @param {string[]} kinds @param {boolean} announce
 * @returns {HostMessage | undefined} the message that has woken `to`, if one has
 */
function moveQueue(from, to, kinds, announce) {
  let waking
  const found = [...movedBefore(from, to), ...from.inbox.nextStep, ...from.inbox.nextTurn]
  for (const message of new Map(found.map((each) => [each.id, each])).values()) {
    if (!kinds.includes(message.source.kind)) continue
    // A crash can have left it in both sessions, or run it already.
    const isIt = (/** @type {any} */ { type, data }) =>
      type === 'user/message' && data.id === message.id
    to.inbox.remove(message.id)
    if (!to.session.snapshotEvents().some(isIt)) {
      if (to.status === 'idle') waking ??= message
      deliver(to, message)
    }
    if (announce) announceMove(from, message)
    from.inbox.remove(message.id)
  }
  return waking
}

/** @param {Context} ctx @param {string} fromId @param {string} toId */
function redirectSubagents(ctx, fromId, toId) {
  for (const redirect of redirects.values()) if (redirect.toId === fromId) redirect.toId = toId
  for (const { id, session } of ctx.agents.list()) {
    const { origin, parentSession } = session.header
    if (origin === 'subagent' && parentSession === fromId && !redirects.has(id)) {
      redirects.set(id, { fromId, toId })
    }
  }
}

/** @param {string} sessionId @param {HostMessage} message */
function destinationOf(sessionId, { source }) {
  const forward = forwards.get(sessionId)
  if (forward && forward.until < performance.now()) forwards.delete(sessionId)
  // Only a page says what time zone it is in. A program that names a session means that one.
  else if (source.kind === 'user') return source.clientTimeZone && forward?.toId
  const redirect = redirects.get(source.senderSessionId)
  if (redirect?.fromId !== sessionId) return undefined
  if (source.kind === 'subagent-settled') redirects.delete(source.senderSessionId)
  return redirect.toId
}

/**
 * @param {Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function transferCalls(ctx) {
  /** @type {Map<string, () => void>} what ends each session's hold */
  const holds = new Map()

  ctx.on('agent/inbox/inserted', (/** @type {any} */ { agent, message }) => {
    const to = ctx.agents.get(destinationOf(agent.id, message))
    // An archived session would swallow it.
    if (!to || ctx.workspaceRegistry.archivedSessionIds.includes(to.id)) return
    if (forwards.get(agent.id)?.announce) announceMove(agent, message)
    if (takeFromInbox(agent, message)) deliver(to, message)
  })

  return {
    'work/list': ({ sessionId }) => backgroundWork(ctx, sessionId),

    async 'work/hold'({ sessionId }) {
      const agent = await wake(ctx, sessionId)
      if (holds.has(sessionId)) return true
      const { promise, resolve } = Promise.withResolvers()
      try {
        agent.runMaintenance(() => promise)
      } catch {
        return false
      }
      const timer = setTimeout(() => holds.get(sessionId)?.(), LONGEST_HOLD_MS).unref()
      holds.set(sessionId, () => {
        clearTimeout(timer)
        holds.delete(sessionId)
        resolve(null)
      })
      return true
    },

    'work/release': ({ sessionId }) => holds.get(sessionId)?.(),

    async 'work/move'({ fromId, toId, kinds, ...can }) {
      const [from, to] = [await wake(ctx, fromId), await wake(ctx, toId)]
      if (can.moveSchedules) await moveSchedules(ctx, fromId, toId)
      // Nothing is awaited among these three, so no notice can fall between them.
      if (can.moveJobs) moveJobs(ctx, from, to)
      redirectSubagents(ctx, fromId, toId)
      const waking = moveQueue(from, to, kinds, can.announce)
      // A flush just now would store it as taken from the queue, and not yet as logged.
      if (waking) await arrives(ctx, to, ({ id }) => id === waking.id)
      await Promise.all([to, from].map(({ session }) => ctx.sessions.flush(session)))
    },

    'work/forward'({ fromId, toId, forMs, announce }) {
      if (forMs) forwards.set(fromId, { toId, until: performance.now() + forMs, announce })
      else if (forwards.get(fromId)?.toId === toId) forwards.delete(fromId)
    },
  }
}
