// Reads and adds to what is typed in a composer.

import { conversationAround, isInComposer } from './internals.js'

/** @typedef {import('./types.js').Context} Context */

/** The session must be retained. */
export const composerOf = (/** @type {Context} */ ctx, /** @type {string} */ sessionId) =>
  ctx.conversation.input.for(ctx.sessions.scope(sessionId))

export function hasDraft(/** @type {any} */ composer) {
  const { draft, attachmentIds } = composer.state.getSnapshot()
  return draft.trim() !== '' || attachmentIds.length > 0
}

/** Keeps what was typed, with its references, and sends nothing. */
export function addToDraft(/** @type {any} */ composer, /** @type {string} */ text) {
  const typed = composer.draftSnapshot
  composer.setDraft({ ...typed, text: typed.text.trim() ? `${typed.text}\n\n${text}` : text })
}

/** The selected text, if it is in that session's transcript. */
export function selectionIn(/** @type {string | undefined} */ sessionId) {
  const selection = getSelection()
  const anchor = selection?.anchorNode ?? null
  const isThere =
    conversationAround(anchor)?.getAttribute('data-conversation-session') === sessionId
  return isThere && !isInComposer(anchor) ? `${selection}`.trim() : ''
}

export const asQuote = (/** @type {string} */ text) => `${text.replace(/^/gm, '> ')}\n\n`
