// DSH keeps drafts in the browser's storage, where one would outlast its deleted side chat.

import { forgetDraft } from '../internals.js'

const PREFIX = 'dsh-aux-chat.chat.'

export const remember = (/** @type {string} */ auxId) => localStorage.setItem(PREFIX + auxId, '')

/** The side chats that this browser has shown, and does not know to be gone or kept. */
export const rememberedChats = () =>
  Object.keys(localStorage)
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length))

/** @param {string} auxId @param {{withDraft: boolean}} options */
export function forget(auxId, { withDraft }) {
  if (withDraft) forgetDraft(auxId)
  localStorage.removeItem(PREFIX + auxId)
}
