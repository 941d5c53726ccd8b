// Turns a message that is just a keyword into a command, before it can start a model turn.

import constants from '../client/constants.json' with { type: 'json' }
import { takeFromInbox } from './inbox.js'

/**
 * @param {import('./types.js').Context} ctx
 * @param {() => Record<string, string>} commandLines by keyword
 */
export function relayKeywords(ctx, commandLines) {
  ctx.on('agent/inbox/inserted', (/** @type {any} */ { agent, message }) => {
    const { source, content } = message
    if (source.kind !== 'user' || source.rpcId?.startsWith(constants.fromPlugin)) return
    if (content.length !== 1 || agent.session.header.origin === 'subagent') return
    const [lines, word] = [commandLines(), content[0].text?.trim()]
    if (!Object.hasOwn(lines, word)) return
    if (!takeFromInbox(agent, message)) return
    Promise.resolve()
      .then(() => ctx.commands.execute(agent, lines[word], [], new AbortController().signal))
      .catch((error) => console.error(`aux-chat: ${lines[word]} failed: ${error}`))
  })
}
