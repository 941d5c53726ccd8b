// Translates between the host's messages and the plain ones that Python reads and writes.

import { randomUUID } from 'node:crypto'

/** @typedef {import('./types.js').HostMessage} HostMessage */

/** Reasoning is left out: it is no part of what was said. */
export function textOf(/** @type {HostMessage} */ message) {
  const parts = []
  for (const block of message.content) {
    if (block.type === 'text') parts.push(block.text)
    else if (block.attachment) parts.push(`[${block.type}: ${block.attachment.name ?? 'unnamed'}]`)
  }
  return parts.join('\n')
}

/** Older hosts give a system prompt no kind of its own. */
export const kindOf = (/** @type {HostMessage} */ { role, source }) =>
  role === 'system' ? 'system-prompt' : source.kind

export function sizeOf(/** @type {HostMessage} */ message) {
  let size = 0
  for (const block of message.content) size += (block.text ?? block.arguments ?? '').length
  return size
}

export function callsOf(/** @type {HostMessage} */ message) {
  return /** @type {any[]} */ (message.content).filter((block) => block.type === 'tool-call')
}

/**
 * @param {HostMessage} message
 * @param {number} [clip] the most characters to send of its text, and of each call's arguments
 */
export function plain(message, clip) {
  return {
    id: message.id,
    role: message.role,
    kind: kindOf(message),
    text: clip === 0 ? '' : textOf(message).slice(0, clip),
    size: sizeOf(message),
    calls: callsOf(message).map(({ id, name, arguments: json }) => ({
      id,
      name,
      arguments: json.slice(0, clip),
    })),
    callId: message.toolCallId,
    isError: message.isError,
    scopes: message.source.changes?.map((/** @type {any} */ change) => change.scope),
  }
}

/** @param {{role: string, kind: string, text: string, callId?: string}} message from Python */
export function hosted({ role, kind, text, callId }) {
  const message = { id: randomUUID(), role, content: [{ type: 'text', text }], source: { kind } }
  if (role !== 'tool') return message
  return { ...message, source: { kind: 'tool', callId }, toolCallId: callId, isError: false }
}
