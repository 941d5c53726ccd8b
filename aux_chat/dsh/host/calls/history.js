// Gives Python the end of a session's history and an outline of the rest, never all of it.

import { describeRequest, historyAt } from '../histories.js'
import { compactionThreshold } from '../internals.js'
import { callsOf, kindOf, plain, sizeOf } from '../messages.js'

/** @typedef {import('../types.js').HostMessage} HostMessage */

/** The newest messages, back to the first that takes their text past `chars`. */
function tailOf(
  /** @type {HostMessage[]} */ messages,
  /** @type {number} */ chars,
  /** @type {number} */ clip,
) {
  const tail = []
  for (let index = messages.length - 1, room = chars; index >= 0 && room >= 0; index--) {
    const message = plain(messages[index], clip)
    room -= message.calls.reduce((sum, call) => sum + call.arguments.length, message.text.length)
    tail.push(message)
  }
  return tail.reverse()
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
    async 'history/read'({ sessionId, throughSeq, readerId, pick, skip, tailChars, clip }) {
      const reader = ctx.agents.get(readerId)
      const history = await historyAt(ctx, { sessionId, throughSeq }, reader?.session)
      const { messages, header, contextWindow } = history
      const entries = messages.filter((message) => !skip.includes(kindOf(message)))
      return {
        throughSeq: history.throughSeq,
        entries: entries.length,
        chars: entries.reduce((sum, message) => sum + sizeOf(message), 0),
        tail: tailOf(entries, tailChars, clip),
        picked: messages.filter((m) => pick.includes(kindOf(m))).map((m) => plain(m)),
        openCalls: openCalls(messages),
        setup: header && describeRequest(header.config, header.tools),
        compactsAt:
          header && reader && compactionThreshold(ctx, reader, header.config, contextWindow),
      }
    },
  }
}
