// Rewrites a session's log as a branch of another session, followed by its own events.

import { observe } from '../histories.js'
import { forkSeed, lifecycleDisposer, projectionCache, replaceStoredLog } from '../internals.js'
import { renumbered } from '../renumber.js'
import { backgroundWork } from './transfer.js'

/** @typedef {import('../types.js').Context} Context */

/** The host's own name for a session that is at work. */
const busy = () =>
  Object.assign(new Error('it is at work'), { code: 'WorkspaceActiveSessionError' })

/** @param {any} event @param {string} type @param {object} data */
const asRecord = ({ seq, time }, type, data) => ({ type, seq, time, data, ignorable: true })

/**
 * Blanks what only made sense at the start of a log. Each event keeps its place, so that every
 * position moves by the same amount.
 * @param {{events: any[], inheritedEventCount: number}} log
 * @param {{newTexts: Record<string, string>, withoutCommands: string[]}} changes
 */
function asContinuation({ events, inheritedEventCount }, { newTexts, withoutCommands }) {
  const droppedCommands = new Set()
  return events.map((event) => {
    const { type, seq, data } = event
    if (type === 'command/run' && withoutCommands.includes(data.name)) {
      droppedCommands.add(data.commandId)
    }
    const isDropped =
      seq < inheritedEventCount ||
      (type === 'session/end-seed' && data.inherited) ||
      type === 'session-log-deepseek/delivery-accepted' ||
      (type.startsWith('command/') && droppedCommands.has(data.commandId))
    if (isDropped) return asRecord(event, 'plugin:aux-chat/dropped', {})
    // The history has a system prompt, which the host brings up to date at the next step.
    if (type === 'system/message') {
      return { ...event, data: { ...data, message: { ...data.message, content: [] } } }
    }
    const text = type === 'user/message' && newTexts[data.source.kind]
    return text ? { ...event, data: { ...data, content: [{ type: 'text', text }] } } : event
  })
}

/** Cancels what is queued at the end of these events, which is the other session's to run. */
function withEmptyQueues(/** @type {any[]} */ events) {
  const type = 'agent/inbox/spliced'
  const lengths = new Map()
  for (const { data } of events.filter((event) => event.type === type)) {
    const { target, inserted, removedCount = 0 } = data
    lengths.set(target, (lengths.get(target) ?? 0) + inserted.length - removedCount)
  }
  const { time } = events[events.length - 1]
  const cancellations = [...lengths]
    .filter(([, length]) => length > 0)
    .map(([target, removedCount], index) => ({
      type,
      seq: events.length + index,
      time,
      data: { target, start: 0, removedCount, inserted: [], outcome: 'canceled' },
    }))
  return [...events, ...cancellations]
}

/** @param {import('../types.js').Agent} agent */
const isAtRest = ({ status, inbox }) =>
  status === 'idle' && inbox.nextTurn.length + inbox.nextStep.length === 0

/** @param {any} observation */
const logOf = ({ header, events, inheritedEventCount }) => ({ header, events, inheritedEventCount })

/**
 * @param {Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function prependCalls(ctx) {
  return {
    async 'log/prepend'({ sessionId, history, recordType, ...changes }) {
      if ((await backgroundWork(ctx, sessionId)).length) throw busy()
      const parent = await observe(ctx, history.sessionId, logOf)
      if (history.throughSeq >= parent.events.length) throw new Error('the history is incomplete')
      const seed = withEmptyQueues(forkSeed(parent.events, history.throughSeq))
      const turns = seed.findLast(({ type }) => type === 'turn/start')?.data.turn ?? 0

      const agent = ctx.agents.get(sessionId)
      if (agent && !isAtRest(agent)) throw busy()
      if (agent) await lifecycleDisposer(ctx, sessionId)()
      // While this is held, nothing can open the session again.
      const lock = await ctx.sessionPersistence
        .open(sessionId, 'write')
        .catch((/** @type {any} */ error) => {
          throw error.name === 'SessionAlreadyOwnedError' ? busy() : error
        })
      try {
        const own = await observe(ctx, sessionId, logOf)
        const shift = seed.length
        const events = [
          ...seed,
          ...asContinuation(own, changes).map((event) => renumbered(event, shift, turns)),
        ]
        const at = Date.now()
        events.push(
          asRecord({ seq: events.length, time: at }, recordType, { sessionId, shift, at }),
        )
        const header = { ...own.header, parentSession: history.sessionId, isSeeded: true }
        await projectionCache(ctx).delete(sessionId)
        await replaceStoredLog(ctx, { header, inheritedEventCount: history.throughSeq + 1 }, events)
      } finally {
        await lock.close()
      }
    },
  }
}
