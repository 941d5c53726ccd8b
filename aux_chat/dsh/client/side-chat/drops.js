// DSH gives a dropped file to every composer on the page. This gives it to the one it landed on.

import { conversationAround } from '../internals.js'
import { listen } from '../kit.js'

const PICKER = '[data-conversation-session] input[type=file]'

/** @param {import('../types.js').Context} ctx */
export function keepDropsApart(ctx) {
  listen(ctx, 'drop', (event) => {
    const files = event.dataTransfer?.files
    if (!files?.length || !document.querySelector(`.aux-chat-panel ${PICKER}`)) return
    event.preventDefault()
    event.stopImmediatePropagation()
    window.dispatchEvent(new Event('dragend'))
    // Not the event's target, which is DSH's drop overlay. Anywhere else means the main chat.
    const under = document.elementsFromPoint(event.clientX, event.clientY)
    const target = under.map(conversationAround).find(Boolean) ?? document
    const picker = /** @type {HTMLInputElement | null} */ (target.querySelector(PICKER))
    if (!picker || picker.disabled) return
    picker.files = files
    picker.dispatchEvent(new Event('change', { bubbles: true }))
  })
}
