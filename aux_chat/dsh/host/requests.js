// Lets Python lay out the model requests of claimed sessions. The text itself stays in the host.

import { consult, Deadline } from './deadline.js'
import { describeRequest, historyAt } from './histories.js'
import { compactionThreshold } from './internals.js'
import { kindOf, plain, resolve, withoutOldestImages } from './messages.js'
import { rules } from './rules.js'

/** Marks a request that a plugin makes on top of a session's history. */
export const OWN_PURPOSE = 'aux-chat'

/**
 * When Python cannot answer, its latest layout stands, with the newer messages after it.
 * @param {{layout: any, seen: Set<string>} | undefined} earlier
 * @param {Map<string, unknown>} own the request's messages, by id
 */
function extend(earlier, own) {
  if (!earlier?.layout) return undefined
  const { layout, seen } = earlier
  const kept = layout.parts.filter((/** @type {any} */ part) => {
    const id = part.id ?? part
    return !seen.has(id) || own.has(id)
  })
  const parts = [...kept, ...[...own.keys()].filter((id) => !seen.has(id))]
  return { ...layout, parts, canShrink: false }
}

/**
 * Passes a stream on, unless `canRetry` accepts a failure with which it begins.
 * @param {AsyncIterable<any>} stream @param {(failure: any) => unknown} canRetry
 * @returns {AsyncGenerator<any, any>} returns that failure
 */
async function* unlessRetried(stream, canRetry) {
  const held = []
  let hasBegun = false
  for await (const chunk of stream) {
    if (!hasBegun && chunk.reason?.kind === 'error' && canRetry(chunk.reason.failure)) {
      return chunk.reason.failure
    }
    held.push(chunk)
    hasBegun ||= chunk.type !== 'usage'
    if (hasBegun) yield* held.splice(0)
  }
  yield* held
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function relayRequests(ctx, sidecar) {
  const rewritten = new WeakSet()
  /** @type {WeakMap<object, {layout: any, seen: Set<string>}>} the latest under each rule */
  const latest = new WeakMap()

  /** @param {any} request @param {import('./types.js').Rule} rule @param {boolean} tooLong */
  async function askForLayout(request, rule, tooLong) {
    const agent = ctx.agents.get(request.sessionId)
    const { session } = agent
    const reads = await Promise.allSettled(rule.reads.map((at) => historyAt(ctx, at, session)))
    const { contextPressure } = ctx.sessionProjections.snapshot(session, ['contextPressure']).values
    const params = {
      requiredBy: rule.vital ? rule.plugin : null,
      request: {
        sessionId: session.id,
        setup: describeRequest(request, request.tools),
        messages: request.messages.map((/** @type {any} */ message) =>
          plain(message, rule.textOf.includes(kindOf(message)) ? undefined : 0),
        ),
        measuredTokens: contextPressure?.projectedTokens,
        compactsAt: compactionThreshold(
          ctx,
          agent,
          request,
          session.requestContext()?.contextWindow,
        ),
        excerptsReadable: reads.every(({ status }) => status === 'fulfilled'),
        tooLong,
      },
    }
    const deadline = new Deadline(rule.vital, request.signal)
    const answer = await consult(sidecar, 'request/lay-out', params, deadline)
    const own = byId(request.messages)
    const layout = answer === undefined ? extend(latest.get(rule), own) : answer
    latest.set(rule, { layout, seen: new Set(own.keys()) })
    return layout
  }

  /** @param {any} request @param {any} layout */
  async function laidOut(request, layout) {
    const [own, session] = [byId(request.messages), ctx.sessions.get(request.sessionId)]
    const read = (/** @type {import('./types.js').Excerpt} */ at) => historyAt(ctx, at, session)
    /** @param {any} part */
    async function expand(part) {
      if (part.type !== 'Excerpt') return resolve(part, own)
      const omitted = new Set(part.omit)
      return (await read(part)).messages.filter(({ id }) => !omitted.has(id))
    }
    const toolsOf = layout.toolsOf && (await read(layout.toolsOf))
    return {
      ...request,
      sessionId: layout.cacheOf ?? request.sessionId,
      messages: (await Promise.all(layout.parts.map(expand))).flat(),
      ...(toolsOf && { tools: toolsOf.header.tools, toolHistory: toolsOf.toolHistory }),
    }
  }

  /** @param {any} request @param {import('./types.js').Rule} rule @param {() => any} next */
  async function* send(request, rule, next) {
    const own = byId(request.messages)
    let layout = await askForLayout(request, rule, false)
    let copy = layout && (await laidOut(request, layout))
    while (copy) {
      // The host would drop the oldest images that it knows of, which are the newest of all.
      const withFewerImages = (/** @type {any} */ { offloadImages = 0 }) =>
        withoutOldestImages(copy.messages, offloadImages, ({ id }) => !own.has(id))
      const isTooLong = (/** @type {any} */ { code }) => code === 'CONTEXT_WINDOW_EXCEEDED'
      rewritten.add(copy)
      const failure = yield* unlessRetried(ctx.llm.stream(copy), (failure) =>
        isTooLong(failure) ? layout.canShrink : withFewerImages(failure),
      )
      if (!failure) return
      if (isTooLong(failure)) {
        layout = await askForLayout(request, rule, true)
        copy = layout && (await laidOut(request, layout))
      } else copy = { ...copy, messages: withFewerImages(failure) }
    }
    yield* next()
  }

  ctx.on('llm/stream', (/** @type {any} */ request, /** @type {() => any} */ next) => {
    const rule = rules.get(request.sessionId)
    // Any other purpose is the host's own: a title, or a compaction.
    const { purpose = OWN_PURPOSE } = request
    if (!rule || purpose !== OWN_PURPOSE || rewritten.has(request)) return next()
    return send(request, rule, next)
  })
}

/** @param {any[]} messages @returns {Map<string, any>} */
const byId = (messages) => new Map(messages.map((each) => [each.id, each]))
