// Sends a session a message, and hands out the answer as the model writes it.

import { wake } from './sessions.js'

/** @typedef {{pieces: object[], reason?: object, news: PromiseWithResolvers<void>}} Answer */

/** @param {import('../types.js').Session} session @param {any} outcome of a model request */
function endOfMessage(session, outcome) {
  if (outcome?.eventType !== 'assistant/message') return { kind: 'dropped' }
  const { usage = {} } = session.eventAt(outcome.seq).data
  const fresh = (usage.inputTokens ?? 0) + (usage.cacheWriteTokens ?? 0)
  return {
    kind: 'kept',
    usage: { cached: usage.cacheReadTokens, fresh, output: usage.outputTokens },
  }
}

/**
 * @param {import('../types.js').Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function answerCalls(ctx) {
  /** @type {WeakMap<object, Answer>} by session */
  const answers = new WeakMap()

  /** @param {object} session @param {(answer: Answer) => unknown} change */
  function update(session, change) {
    const answer = answers.get(session)
    if (!answer) return
    change(answer)
    answer.news.resolve()
  }

  ctx.on('agent/assistant-stream', (/** @type {any} */ { agent, frame }) => {
    const { type, chunk, outcome } = frame
    if (chunk?.type === 'text-delta') {
      update(agent.session, ({ pieces }) => pieces.push({ kind: 'text', text: chunk.text }))
    } else if (type === 'end') {
      update(agent.session, ({ pieces }) => pieces.push(endOfMessage(agent.session, outcome)))
    }
  })
  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ { type, data }) => {
    if (type === 'turn/end') update(session, (answer) => Object.assign(answer, data))
  })
  ctx.on('session/disposed', (/** @type {any} */ session) =>
    update(session, (answer) => (answer.reason ??= { kind: 'aborted' })),
  )

  return {
    async 'answer/start'({ sessionId, requestId, text }) {
      const { session } = await wake(ctx, sessionId)
      answers.set(session, { pieces: [], news: Promise.withResolvers() })
      const request = { requestId, sessionId, mode: 'queue', content: [{ type: 'text', text }] }
      await ctx.sessionController.prompt(request, new AbortController().signal)
    },

    async 'answer/next'({ sessionId }) {
      const session = ctx.sessions.get(sessionId)
      const answer = answers.get(session)
      if (!answer) throw new Error(`${sessionId} has been closed`)
      await answer.news.promise
      answer.news = Promise.withResolvers()
      if (answer.reason) answers.delete(session)
      return { pieces: answer.pieces.splice(0), reason: answer.reason }
    },
  }
}
