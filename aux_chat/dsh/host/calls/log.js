// Reads and searches a session's whole log, compacted parts too, and sends only what was asked for.

import { observe } from '../histories.js'
import { callsOf, textOf } from '../messages.js'

/** More hits of one term say nothing more about a message. */
const MAX_HITS = 8

/** All that was said or done in a message event. */
function contentOf(/** @type {any} */ { data }, skipTool = '') {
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
function matcher(/** @type {any} */ { type, where, unless, seqs }) {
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

/** @param {any[]} events @param {any} pick */
function rowsOf(events, pick) {
  const fields = Object.entries(pick.fields).map(([name, path]) => ({
    name,
    read: reader(path, pick.clip),
  }))
  return events
    .filter(matcher(pick))
    .slice(pick.newest ? -pick.newest : 0)
    .map((event) => {
      /** @type {Record<string, unknown>} */
      const row = { seq: event.seq }
      for (const { name, read } of fields) row[name] = read(event) ?? undefined
      return row
    })
}

function countHits(/** @type {string} */ text, /** @type {string} */ term) {
  let hits = 0
  for (let at = text.indexOf(term); at >= 0 && hits < MAX_HITS; hits++) {
    at = text.indexOf(term, at + term.length)
  }
  return hits
}

/**
 * @param {import('../types.js').Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function logCalls(ctx) {
  /** @returns {Promise<any[]>} */
  const eventsOf = (/** @type {any} */ { sessionId, throughSeq }) =>
    observe(ctx, sessionId, ({ events }) => events.slice(0, (throughSeq ?? Infinity) + 1))

  return {
    async 'log/read'({ picks, ...position }) {
      const events = await eventsOf(position)
      const rows = Object.entries(picks).map(([name, pick]) => [name, rowsOf(events, pick)])
      return { ...Object.fromEntries(rows), lastSeq: events.at(-1)?.seq ?? -1 }
    },

    async 'log/search'({ picks, terms, skipTool, ...position }) {
      /** @type {((event: any) => boolean)[]} */
      const matchers = picks.map(matcher)
      const events = await eventsOf(position)
      const skipped = events.filter(
        ({ type, data }) => type === 'tool/call' && data.name === skipTool,
      )
      const skippedIds = new Set(skipped.map(({ data }) => data.callId))
      const searched = events.filter(
        (event) =>
          matchers.some((m) => m(event)) && !skippedIds.has(event.data.message?.toolCallId),
      )
      const matches = searched.flatMap((event) => {
        const text = contentOf(event, skipTool).toLowerCase()
        /** @type {number[]} */
        const hits = terms.map((/** @type {string} */ term) => countHits(text, term))
        return hits.some(Boolean)
          ? { seq: event.seq, type: event.type, size: text.length, hits }
          : []
      })
      return { searched: searched.length, matches }
    },
  }
}
