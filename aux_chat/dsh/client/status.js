// What the host says of the plugin as a whole, and the line that tells the user what is wrong.

import { fetchStatus } from './commands.js'
import { explain } from './failures.js'
import { fill, store, viewsOf } from './kit.js'
import { NAMESPACE } from './locale.js'
import { line, strip } from './strip.js'

const notices = store(/** @type {string[]} */ ([]))
const dismissed = store(/** @type {string[]} */ ([]))

export async function refreshStatus() {
  const status = await fetchStatus()
  notices.set(status.notices)
  return status
}

/** @param {import('./types.js').Context} ctx */
export function showStatus(ctx) {
  ctx.on('connection/reset', refreshStatus)
  const options = { id: 'aux-chat-status', order: -21, locale: NAMESPACE }
  fill(ctx, 'conversation.input.dock', options, ({ sessionId, useSessions }) => {
    const view = useSessions((/** @type {any} */ list) => viewsOf(list.byId[sessionId])?.aux)
    const [all, hidden] = [notices.use(), dismissed.use()]
    const shown = view && !view.kept ? [] : all.filter((each) => !hidden.includes(each))
    return strip(
      ...shown.map((each) =>
        line(explain(each), { dismiss: () => dismissed.set([...hidden, each]) }),
      ),
    )
  })
}
