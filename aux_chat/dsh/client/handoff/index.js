// Handoff in the browser. The host does the switch; the page offers it, and follows.

import { Button } from '../button.js'
import { fill, h } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { Banner } from './banner.js'
import { followHandoffs, handOff } from './follow.js'

const SERVICES = [
  'conversation',
  'locale',
  'remote',
  'remote.commands',
  'sessions',
  'slots',
  'uiSession',
  'uiWorkspace',
  'workspaces',
]

/** @param {import('../types.js').Context} ctx */
export function handoffs(ctx) {
  ctx.inject(SERVICES, (/** @type {import('../types.js').Context} */ ctx) => {
    followHandoffs(ctx)
    const options = { id: 'aux-chat-handoff', order: -19, locale: NAMESPACE }
    fill(ctx, 'conversation.session.header.utilities', options, ({ sessionId }) =>
      h(Button, {
        label: t('handOff'),
        hint: t('handOffHint'),
        run: () => handOff(ctx, sessionId),
      }),
    )
    fill(ctx, 'conversation.input.dock', options, (props) =>
      h(Banner, { ...props, key: props.sessionId, ctx }),
    )
  })
}
