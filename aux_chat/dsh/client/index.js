// The browser half of dsh-aux-chat. It draws and navigates; the commands that it sends decide.

import { offerBlockedMessages } from './blocked.js'
import { handoffs } from './handoff/index.js'
import { hideInternalCommands } from './internal-commands.js'
import { adoptLibraries } from './kit.js'
import { registerTexts } from './locale.js'
import { showNotices } from './notices.js'
import { addSettings } from './settings.js'
import { sideChats } from './side-chat/index.js'
import { showStatus } from './status.js'

/**
 * Each feature waits for its own services, so that one that is missing or throws leaves the app,
 * and the other features, working.
 * @param {import('./types.js').Context} ctx
 * @param {(name: string) => any} require
 */
export function start(ctx, require) {
  adoptLibraries(require)
  ctx.effect(() => {
    const link = document.createElement('link')
    link.rel = 'stylesheet'
    link.href = new URL('style.css', import.meta.url).href
    document.head.append(link)
    return () => link.remove()
  })
  ctx.inject(['locale'], registerTexts)
  ctx.inject(['slots'], showNotices)
  ctx.inject(['conversation', 'locale', 'sessions', 'slots'], offerBlockedMessages)
  ctx.inject(['locale', 'slots'], showStatus)
  ctx.inject(['locale', 'slots'], addSettings)
  hideInternalCommands(ctx)
  sideChats(ctx)
  handoffs(ctx)
}
