// Keeps the commands that are meant for programs out of transcripts and the slash menu.

import { amendSlashMenu } from './internals.js'
import { fill, h } from './kit.js'
import { refreshStatus } from './status.js'

/** The style sheet hides the whole row around this. */
const HiddenRow = () => h('span', { className: 'aux-chat-hidden-row' })

/** @param {import('./types.js').Context} ctx */
export async function hideInternalCommands(ctx) {
  const { commands } = await refreshStatus()
  const names = commands.filter(({ internal }) => internal).map(({ name }) => name)
  ctx.inject(['slots'], (/** @type {import('./types.js').Context} */ ctx) => {
    for (const key of names) fill(ctx, 'conversation.chat.commandview', { key }, HiddenRow)
  })
  ctx.inject(['commandUi'], (/** @type {import('./types.js').Context} */ ctx) =>
    amendSlashMenu(ctx, (rows) => rows.filter(({ name }) => !names.includes(name))),
  )
}
