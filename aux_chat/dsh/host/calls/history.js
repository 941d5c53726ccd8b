// Gives Python the end of a session's history and an outline of the rest, never all of it.

import { describeRequest, historyAt } from '../histories.js'
import { cacheOf, compactionThreshold } from '../internals.js'
import { callsOf, kindOf, plain, sizeOf, textOf } from '../messages.js'

/** @typedef {import('../types.js').HostMessage} HostMessage */

const START_CHARS = 80

/**
 * @typedef {object} Tally
 * @property {number} count
 * @property {HostMessage} [last]
 * @property {number} [revision]
 * @property {Map<string, {chars: number, places: number[]}>} kinds
 */

/** @type {WeakMap<HostMessage, Tally>} by a history's first message */
const tallies = new WeakMap()

/** Counts only the messages that are new, unless the history has changed further back. */
function tallyOf(/** @type {import('../histories.js').History} */ { messages, revision }) {
  let tally = tallies.get(messages[0])
  if (!tally || tally.revision !== revision || tally.last !== messages[tally.count - 1]) {
    tally = { count: 0, revision, kinds: new Map() }
  }
  for (let index = tally.count; index < messages.length; index++) {
    const kind = kindOf(messages[index])
    const sum = tally.kinds.get(kind) ?? { chars: 0, places: [] }
    sum.chars += sizeOf(messages[index])
    sum.places.push(index)
    tally.kinds.set(kind, sum)
  }
  Object.assign(tally, { count: messages.length, last: messages.at(-1) })
  if (messages.length) tallies.set(messages[0], tally)
  return [...tally.kinds]
}

/** @param {HostMessage[]} messages @param {string[]} skip kinds */
function* newestFirst(messages, skip) {
  for (let index = messages.length - 1; index >= 0; index--) {
    if (!skip.includes(kindOf(messages[index]))) yield messages[index]
  }
}

/**
 * Converts the newest messages, back to the first that takes their length past `room`.
 * @template T
 * @param {Iterable<HostMessage>} newest @param {number} room
 * @param {(message: HostMessage) => [T, number]} convert also gives the length
 */
function tailOf(newest, room, convert) {
  const tail = []
  for (const message of newest) {
    if (room < 0) break
    const [converted, length] = convert(message)
    tail.push(converted)
    room -= length
  }
  return tail.reverse()
}

/** @param {HostMessage} message @param {number} clip @returns {[object, number]} */
function clipped(message, clip) {
  const each = plain(message, clip)
  return [each, each.calls.reduce((sum, call) => sum + call.arguments.length, each.text.length)]
}

/** @param {HostMessage} message @returns {[unknown[], number]} see `Size` in Python */
function measured(message) {
  const [calls, text] = [callsOf(message), textOf(message).length]
  const callChars = calls.reduce((sum, call) => sum + call.name.length + call.arguments.length, 0)
  const size = [message.role, kindOf(message), !!message.isError, text, calls.length, callChars]
  return [size, text + callChars]
}

/** @param {Iterable<HostMessage>} newest @param {string} id */
function newerThan(newest, id) {
  let count = 0
  /** @type {HostMessage} */
  let first
  for (const message of newest) {
    if (message.id !== id) {
      first = message
      count++
    } else if (first) {
      const [call] = callsOf(first)
      const text = textOf(first) || `${call?.name} ${call?.arguments}`
      return { count, start: text.slice(0, START_CHARS) }
    }
  }
  return undefined
}

/** The tool calls of a session that is still inside them. */
function openCalls(/** @type {HostMessage[]} */ messages) {
  const asked = messages.findLastIndex(({ role }) => role === 'assistant')
  if (asked < 0) return []
  const answered = new Set(messages.slice(asked).map(({ toolCallId }) => toolCallId))
  return callsOf(messages[asked])
    .map(({ id }) => id)
    .filter((id) => !answered.has(id))
}

/**
 * @param {import('../types.js').Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function historyCalls(ctx) {
  return {
    async 'history/read'({ sessionId, throughSeq, readerId, pick, skip, ...wanted }) {
      const reader = ctx.agents.get(readerId)
      const history = await historyAt(ctx, { sessionId, throughSeq }, reader?.session)
      const { messages, header, contextWindow } = history
      const kinds = tallyOf(history)
      const entries = kinds.filter(([kind]) => !skip.includes(kind)).map(([, sum]) => sum)
      const picked = kinds.flatMap(([kind, { places }]) => (pick.includes(kind) ? places : []))
      const newest = () => newestFirst(messages, skip)
      return {
        throughSeq: history.throughSeq,
        entries: entries.reduce((sum, { places }) => sum + places.length, 0),
        chars: entries.reduce((sum, { chars }) => sum + chars, 0),
        tail: tailOf(newest(), wanted.tailChars, (message) => clipped(message, wanted.clip)),
        sizes: wanted.sizesChars ? tailOf(newest(), wanted.sizesChars, measured) : [],
        picked: picked.sort((a, b) => a - b).map((index) => plain(messages[index])),
        lastId: newest().next().value?.id,
        newer: wanted.afterId ? newerThan(newest(), wanted.afterId) : undefined,
        openCalls: openCalls(messages),
        setup: header && describeRequest(header.config, header.tools),
        cache: header && cacheOf(ctx, header.config),
        compactsAt:
          header && reader && compactionThreshold(ctx, reader, header.config, contextWindow),
      }
    },
  }
}
