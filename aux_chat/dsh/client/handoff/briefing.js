// Shows a successor's briefing, folded, in its transcript. DSH draws no row for such a message.

import constants from '../constants.json' with { type: 'json' }
import { fill, h } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'

/** The source kind of the logged message, and the kind of our row. */
const KIND = constants.briefingKind

const row = {
  kind: KIND,
  target: 'chat',
  match: (/** @type {any} */ { type, data }) =>
    type === 'user/message' && data.source.kind === KIND ? { id: data.id, role: 'start' } : null,
  start: (/** @type {unknown} */ _, /** @type {any} */ { event }) => event,
  update: (/** @type {any} */ { state }) => state,
  buildViewNode: (/** @type {any} */ { key, id, state, start }) =>
    state === undefined
      ? null
      : {
          key,
          id,
          kind: KIND,
          target: 'chat',
          anchorSeq: state.seq,
          location: start.location,
          visibility: 'visible',
          groupTree: 'input',
          data: { text: state.data.content[0].text },
        },
}

/** @param {{title: string, text: string, open?: boolean}} props */
export function Folded({ title, text, open }) {
  const size = t('handoff.size', { n: text.length.toLocaleString() })
  return h(
    'details',
    { className: 'aux-chat-folded', open },
    h('summary', null, `${title} · ${size}`),
    h('pre', { tabIndex: 0 }, text),
  )
}

/** @param {import('../types.js').Context} ctx */
export function showBriefings(ctx) {
  ctx.uiConversation.events.register(row)
  fill(ctx, 'conversation.chat.node', { key: KIND, locale: NAMESPACE }, ({ node }) =>
    h(Folded, { title: t('handoff.briefing'), text: node.data.text }),
  )
}
