// Asks a session's model one thing on the side. Nothing is logged, and no tool is run.

import { hosted } from '../messages.js'
import { OWN_PURPOSE } from '../requests.js'
import { wake } from './sessions.js'

/**
 * @param {import('../types.js').Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function modelCalls(ctx) {
  return {
    'model/window': async ({ provider, model }) =>
      (await ctx.llm.resolveModelInfo(provider, model)).context?.contextWindow,

    async 'model/ask'({ sessionId, text, route, maxTokens, timeoutMs }) {
      const { session } = await wake(ctx, sessionId)
      const { config, tools } = session.requestHeader()
      const signal = AbortSignal.timeout(timeoutMs)
      const answer = { text: '', finish: 'missing' }
      for await (const chunk of ctx.llm.stream({
        ...(route ? { provider: config.provider, ...route } : config),
        maxTokens,
        tools,
        toolHistory: session.toolHistory?.(),
        messages: [...session.deriveMessages(), hosted({ role: 'user', kind: OWN_PURPOSE, text })],
        sessionId,
        purpose: OWN_PURPOSE,
        signal,
      })) {
        if (chunk.type === 'text-delta') answer.text += chunk.text
        if (chunk.type === 'finish') answer.finish = signal.aborted ? 'timeout' : chunk.reason.kind
      }
      return answer
    },
  }
}
