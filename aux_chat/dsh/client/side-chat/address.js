// A tab's address is all that DSH restores after a reload, so it names both sessions.

export const KIND = 'aux-chat'
export const PREFIX = `dsh-resource://${KIND}/`

export const addressOf = (/** @type {import('../types.js').ChatId} */ { parentId, auxId }) =>
  `${PREFIX}${parentId}/${auxId}`

/** @returns {import('../types.js').ChatId} */
export function parseAddress(/** @type {string} */ address) {
  const [parentId, auxId] = address.slice(PREFIX.length).split('/')
  return { parentId, auxId }
}
