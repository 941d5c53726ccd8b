// Side chats in the browser: a tab in the right sidebar.

import { say } from '../failures.js'
import { amendSessionRows, amendSlashMenu, amendSubmission } from '../internals.js'
import { Chats } from './chats.js'
import { keepDropsApart } from './drops.js'
import { addButton, addShortcut, addSlashCommand } from './launchers.js'
import { addList } from './list.js'
import { addPanel } from './panel.js'
import { viewOf } from './view.js'

/** @typedef {import('../types.js').Context} Context */

/**
 * The host unarchives a side chat for each turn, but the sidebar never lists a subagent. And
 * "New session" would take over a blank session that is not archived.
 */
function keepOutOfSidebar(/** @type {Context} */ ctx) {
  amendSessionRows(ctx, (row) => {
    const view = viewOf(row)
    if (!view || view.kept) return undefined
    return view.hidden ? { origin: 'subagent' } : { blank: false }
  })
}

/** The host refuses them too. The command that it puts in their place has the reason as its text. */
function refuseDeniedCommands(/** @type {Context} */ ctx) {
  amendSlashMenu(ctx, (rows, views) =>
    rows.filter(({ name }) => !views?.aux?.deniedCommands?.includes(name)),
  )
  amendSubmission(ctx, ({ name, description }, sessionId) => {
    const denied = viewOf(ctx.sessions.list.getSnapshot().byId[sessionId])?.deniedCommands
    return !!denied?.includes(name) && (async () => ({ kind: 'error', text: say(description) }))
  })
}

const SERVICES = [
  'conversation',
  'locale',
  'remote',
  'remote.commands',
  'sessions',
  'sidebarRight',
  'sidebarRightTabs',
  'slots',
  'uiSession',
  'uiWorkspace',
]

/** @param {Context} ctx */
export function sideChats(ctx) {
  ctx.inject(['sessions'], keepOutOfSidebar)
  ctx.inject(['commandUi', 'sessions'], refuseDeniedCommands)

  /** @type {Chats | undefined} stays unset in a DSH that lacks one of the services */
  let chats
  ctx.inject(SERVICES, (/** @type {Context} */ ctx) => {
    const own = new Chats(ctx)
    addPanel(ctx, own)
    addList(ctx, own)
    addButton(ctx, own)
    keepDropsApart(ctx)
    ctx.inject(['shortcuts'], (/** @type {Context} */ ctx) => addShortcut(ctx, own))
    chats = own
  })
  // Apart from the rest: unless it is claimed, a typed `/aux` line goes to the main model.
  ctx.inject(['inputTriggers', 'locale'], (/** @type {Context} */ ctx) =>
    addSlashCommand(ctx, () => chats),
  )
}
