// Draws the transcript's row for a typed command. DSH's own would show the reply as it is on the wire.

import { explain, say } from './failures.js'
import { fill, h } from './kit.js'
import { NAMESPACE } from './locale.js'

/** @param {import('./types.js').Context} ctx @param {string[]} names */
export function showCommandRows(ctx, names) {
  for (const key of names) {
    fill(ctx, 'conversation.chat.commandview', { key, locale: NAMESPACE }, Row)
  }
}

/** A reply has one message on each line. After an empty line comes text to show as it is. */
function Row(/** @type {import('./types.js').Props} */ { node: { name, outcome } }) {
  const [messages, ...rest] = (outcome?.text ?? '…').split('\n\n')
  const failed = outcome?.kind === 'error'
  const said = failed ? explain(outcome.text) : messages.split('\n').map(say).join(' ')
  return h(
    'div',
    { className: 'aux-chat-folded' },
    h('p', { className: failed ? 'aux-chat-warning' : undefined }, `/${name} · ${said}`),
    !failed && rest.length > 0 && h('pre', { tabIndex: 0 }, rest.join('\n\n')),
  )
}
