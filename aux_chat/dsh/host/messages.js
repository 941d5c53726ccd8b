// Translates between the host's messages and the plain ones that Python reads and writes.

import { randomUUID } from 'node:crypto'

/** @typedef {import('./types.js').HostMessage} HostMessage */

const placeholderOf = (/** @type {any} */ { type, attachment }) =>
  `[${type}: ${attachment.name ?? 'unnamed'}]`

/** Reasoning is left out: it is no part of what was said. */
export function textOf(/** @type {HostMessage} */ message) {
  const parts = []
  for (const block of message.content) {
    if (block.type === 'text') parts.push(block.text)
    else if (block.attachment) parts.push(placeholderOf(block))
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

/** Gives a message another text. An attachment stays for as long as the text names it. */
function edited(/** @type {HostMessage} */ message, /** @type {string} */ newText) {
  let text = newText
  const others = message.content.filter((/** @type {any} */ block) => {
    if (!block.attachment) return block.type !== 'text'
    const named = text.includes(placeholderOf(block))
    text = text.replace(placeholderOf(block), '').trim()
    return named
  })
  const reasoning = others.filter((/** @type {any} */ { type }) => type === 'reasoning')
  const rest = others.filter((/** @type {any} */ { type }) => type !== 'reasoning')
  return { ...message, content: [...reasoning, ...(text ? [{ type: 'text', text }] : []), ...rest] }
}

/**
 * Turns what Python sent into a message of the host's.
 * @param {any} part the id of a known message, such an id with a new text, or a new message
 * @param {Map<string, HostMessage>} known
 */
export function resolve(part, known) {
  if (typeof part === 'string') return known.get(part)
  return part.id ? edited(known.get(part.id), part.text) : hosted(part)
}

/**
 * Has the host send a placeholder for each of the oldest images among the eligible messages.
 * @param {HostMessage[]} messages @param {number} count
 * @param {(message: HostMessage) => boolean} isEligible
 * @returns {HostMessage[] | undefined} nothing if there is no such image
 */
export function withoutOldestImages(messages, count, isEligible) {
  let left = count
  const offloaded = (/** @type {any} */ block) =>
    block.type === 'image' && !block.offloaded && left-- > 0 ? { ...block, offloaded: true } : block
  const changed = messages.map((message) =>
    left > 0 && isEligible(message)
      ? { ...message, content: message.content.map(offloaded) }
      : message,
  )
  return left < count ? changed : undefined
}
