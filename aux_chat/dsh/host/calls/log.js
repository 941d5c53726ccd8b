// Reads a session's whole log, compacted parts too. The host's other work goes on between pages.

import { setImmediate as nextTick } from 'node:timers/promises'
import { observe } from '../histories.js'
import { storedLogFile } from '../internals.js'
import { sizeOf } from '../messages.js'
import { contentOf, matcher, rowReader } from '../picks.js'

/** @typedef {import('../types.js').Context} Context */

const PAGE_EVENTS = 1000
const PAGE_CHARS = 100_000
/** More hits of one term say nothing more about a message. */
const MAX_HITS = 8

/**
 * Gives a log's events by position, without copying them.
 * @param {Context} ctx @param {string} sessionId @param {number | null} throughSeq
 * @returns {Promise<{header: any, end: number, at: (seq: number) => any}>}
 */
async function open(ctx, sessionId, throughSeq) {
  const limit = (throughSeq ?? Infinity) + 1
  const live = ctx.sessions.get(sessionId)
  if (live) {
    return { header: live.header, end: Math.min(live.seq, limit), at: (seq) => live.eventAt(seq) }
  }
  return observe(ctx, sessionId, ({ header, events }) => ({
    header,
    end: Math.min(events.length, limit),
    at: (seq) => events[seq],
  }))
}

/** @param {any} event */
function charsOf({ data }) {
  const message = data.message ?? data
  return Array.isArray(message.content) ? sizeOf(message) : (data.arguments?.length ?? 0)
}

/** @param {Awaited<ReturnType<typeof open>>} log @param {number} fromSeq */
function pageOf({ at, end }, fromSeq) {
  const events = []
  const limit = Math.min(end, fromSeq + PAGE_EVENTS)
  for (let seq = fromSeq, chars = 0; seq < limit && chars < PAGE_CHARS; seq++) {
    events.push(at(seq))
    chars += charsOf(at(seq))
  }
  return events
}

/**
 * Calls `visit` for each event, and returns the position of the last.
 * @param {Context} ctx
 * @param {{sessionId: string, fromSeq?: number, throughSeq: number | null}} range
 * @param {(event: any) => void} visit
 */
async function scan(ctx, { sessionId, fromSeq = 0, throughSeq }, visit) {
  const log = await open(ctx, sessionId, throughSeq)
  for (let seq = fromSeq; seq < log.end; ) {
    if (seq > fromSeq) await nextTick()
    const page = pageOf(log, seq)
    page.forEach(visit)
    seq += page.length
  }
  return log.end - 1
}

/** An answer's stream repeats its message, chunk by chunk. */
function withoutStream(/** @type {any} */ { type, seq, time, surfaceOp, data }) {
  return { type, seq, time, surfaceOp, data: { ...data, stream: undefined } }
}

function countHits(/** @type {string} */ text, /** @type {string} */ term) {
  let hits = 0
  for (let at = text.indexOf(term); at >= 0 && hits < MAX_HITS; hits++) {
    at = text.indexOf(term, at + term.length)
  }
  return hits
}

/**
 * @param {Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function logCalls(ctx) {
  return {
    async 'log/page'({ sessionId, types, fromSeq, throughSeq }) {
      const stored = !ctx.sessions.get(sessionId) && (await storedLogFile(ctx, sessionId))
      if (stored) return { events: [], nextSeq: fromSeq, file: stored, rest: 'file' }
      const log = await open(ctx, sessionId, throughSeq)
      const page = pageOf(log, fromSeq)
      const nextSeq = fromSeq + page.length
      return {
        events: page.filter(({ type }) => types.includes(type)).map(withoutStream),
        nextSeq,
        file: ctx.sessionPersistence.locate(log.header).path,
        rest: nextSeq < log.end ? 'host' : null,
      }
    },

    async 'log/read'({ picks, ...range }) {
      const wanted = Object.entries(picks).map(([name, pick]) => ({
        name,
        pick,
        matches: matcher(pick),
        events: /** @type {any[]} */ ([]),
      }))
      const lastSeq = await scan(ctx, range, (event) => {
        for (const { matches, events } of wanted) if (matches(event)) events.push(event)
      })
      const rows = wanted.map(({ name, pick, events }) => [
        name,
        events.slice(pick.newest ? -pick.newest : 0).map(rowReader(pick)),
      ])
      return { ...Object.fromEntries(rows), lastSeq }
    },

    async 'log/search'({ picks, terms, skipTool, ...range }) {
      /** @type {((event: any) => boolean)[]} */
      const matchers = picks.map(matcher)
      const skippedCalls = new Set()
      const found = { searched: 0, matches: /** @type {object[]} */ ([]) }
      await scan(ctx, range, (event) => {
        const { type, seq, data } = event
        if (type === 'tool/call' && data.name === skipTool) skippedCalls.add(data.callId)
        if (!matchers.some((matches) => matches(event))) return
        if (skippedCalls.has(data.message?.toolCallId)) return
        const text = contentOf(event, skipTool).toLowerCase()
        const hits = terms.map((/** @type {string} */ term) => countHits(text, term))
        found.searched++
        if (hits.some(Boolean)) found.matches.push({ seq, type, size: text.length, hits })
      })
      return found
    },

    'attachment/path'({ type, attachment }) {
      const store = ctx.get('attachments')
      const path =
        type === 'image' ? store?.imageHostPath?.(attachment) : store?.fileHostPath?.(attachment)
      return path && ctx.get('fs')?.processPathFromHostPath(path)
    },
  }
}
