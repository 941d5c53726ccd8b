// Remembers what was selected in the main chat, since a click into its composer ends a selection.

import { composerOf, selectionIn } from '../drafts.js'
import { isInComposer } from '../internals.js'
import { listen, shownSession } from '../kit.js'

/**
 * @param {import('../types.js').Context} ctx
 * @returns {() => string} gives the text to quote, once
 */
export function trackSelection(ctx) {
  /** @type {{sessionId?: string, text: string}} */
  let remembered = { text: '' }
  listen(ctx, /** @type {any} */ ('selectionchange'), () => {
    const sessionId = shownSession(ctx)
    if (!isInComposer(getSelection()?.anchorNode ?? null)) {
      remembered = { sessionId, text: selectionIn(sessionId) }
    }
  })
  // Whoever types anything but a command has moved on.
  listen(ctx, 'keyup', () => {
    if (!remembered.text || remembered.sessionId !== shownSession(ctx)) return
    const { draft } = composerOf(ctx, `${remembered.sessionId}`).state.getSnapshot()
    if (/^\s*[^\s/]/.test(draft)) remembered = { text: '' }
  })
  return () => {
    const { sessionId, text } = remembered
    remembered = { text: '' }
    return selectionIn(shownSession(ctx)) || (sessionId === shownSession(ctx) ? text : '')
  }
}
