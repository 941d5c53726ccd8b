// Applies a `Pick` from Python: which log events it selects, and which of their fields.

import { callsOf, textOf } from './messages.js'

/** All that was said or done in a message event. */
export function contentOf(/** @type {any} */ { data }, skipTool = '') {
  const message = data.message ?? data
  const calls = callsOf(message)
    .filter(({ name }) => name !== skipTool)
    .map((call) => `\n${call.name} ${call.arguments}`)
  return textOf(message) + calls.join('')
}

/** What is asked about a long paste often comes after it. */
function withoutMiddle(/** @type {string} */ text, /** @type {number} */ clip) {
  if (text.length <= clip) return text
  const [gap, tail] = ['\n…\n', Math.floor(clip / 4)]
  return text.slice(0, clip - tail - gap.length) + gap + text.slice(-tail)
}

/**
 * @param {string} path dotted, within an event's data; or `@head`, `@tail` or `@ends` of its message
 * @param {number} clip
 * @returns {(event: any) => unknown}
 */
function reader(path, clip) {
  if (path === '@head') return (event) => contentOf(event).slice(0, clip)
  if (path === '@ends') return (event) => withoutMiddle(contentOf(event), clip)
  if (path === '@tail') return ({ data }) => textOf(data.message ?? data).slice(-clip)
  const keys = path.split('.')
  return ({ data }) => {
    const value = keys.reduce((holder, key) => holder?.[key], data)
    return typeof value === 'string' ? value.slice(0, clip) : value
  }
}

/** @returns {(event: any) => boolean} */
export function matcher(/** @type {any} */ { type, where, unless, seqs }) {
  /** @param {Record<string, unknown[]>} conditions */
  const tests = (conditions) =>
    Object.entries(conditions).map(([path, values]) => {
      const read = reader(path, Infinity)
      return (/** @type {any} */ event) => values.includes(read(event) ?? null)
    })
  const [wanted, unwanted] = [tests(where), tests(unless)]
  return (event) =>
    event.type === type &&
    // A pruned tool result is logged a second time, in place of the whole one.
    event.surfaceOp?.op !== 'replace' &&
    (!seqs || seqs.includes(event.seq)) &&
    wanted.every((test) => test(event)) &&
    !unwanted.some((test) => test(event))
}

/** @returns {(event: any) => object} */
export function rowReader(/** @type {any} */ { fields, clip }) {
  const readers = Object.entries(fields).map(([name, path]) => ({ name, read: reader(path, clip) }))
  return (event) => ({
    seq: event.seq,
    ...Object.fromEntries(readers.map(({ name, read }) => [name, read(event) ?? undefined])),
  })
}
