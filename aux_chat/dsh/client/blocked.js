// Offers back a message that a plugin has blocked. DSH itself drops it without a word.

import { addToDraft, composerOf } from './drafts.js'
import { fill, React, viewsOf } from './kit.js'
import { NAMESPACE, t } from './locale.js'
import { line, strip } from './strip.js'

/** @param {import('./types.js').Context} ctx */
export function offerBlockedMessages(ctx) {
  const options = { id: 'aux-chat-blocked', order: -18, locale: NAMESPACE }
  fill(ctx, 'conversation.input.dock', options, ({ sessionId, useSessions }) => {
    const row = useSessions((/** @type {any} */ list) => list.byId[sessionId])
    const [handled, setHandled] = React.useState('')
    const blocked = viewsOf(row)?.blocked
    const key = `${sessionId}:${blocked?.turn}`
    const isLatest = blocked?.turn >= row?.projectionValues?.sessionStats?.turns
    const dismiss = () => setHandled(key)
    const putBack = () => {
      addToDraft(composerOf(ctx, sessionId), blocked.text)
      dismiss()
    }
    return strip(isLatest && handled !== key && line(t('blocked'), { putBack, dismiss }))
  })
}
