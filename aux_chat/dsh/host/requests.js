// Lets Python lay out the model requests of claimed sessions. The text itself stays in the host.

import { consult, Deadline } from './deadline.js'
import { describeRequest, historyAt } from './histories.js'
import { compactionThreshold } from './internals.js'
import { kindOf, plain, resolve } from './messages.js'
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
  return { ...layout, parts: [...kept, ...[...own.keys()].filter((id) => !seen.has(id))] }
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function relayRequests(ctx, sidecar) {
  const rewritten = new WeakSet()
  /** @type {WeakMap<object, {layout: any, seen: Set<string>}>} the latest under each rule */
  const latest = new WeakMap()

  /** @param {any} request @param {import('./types.js').Rule} rule */
  async function rewrite(request, rule) {
    const agent = ctx.agents.get(request.sessionId)
    const { session } = agent
    const read = (/** @type {import('./types.js').Excerpt} */ at) => historyAt(ctx, at, session)
    const reads = await Promise.allSettled(rule.reads.map(read))
    const answer = await consult(
      sidecar,
      'request/lay-out',
      {
        requiredBy: rule.vital ? rule.plugin : null,
        request: {
          sessionId: session.id,
          setup: describeRequest(request, request.tools),
          messages: request.messages.map((/** @type {any} */ message) =>
            plain(message, rule.textOf.includes(kindOf(message)) ? undefined : 0),
          ),
          measuredTokens: ctx.sessionProjections.snapshot(session, ['contextPressure']).values
            .contextPressure?.projectedTokens,
          compactsAt: compactionThreshold(
            ctx,
            agent,
            request,
            session.requestContext()?.contextWindow,
          ),
          excerptsReadable: reads.every(({ status }) => status === 'fulfilled'),
        },
      },
      new Deadline(rule.vital, request.signal),
    )
    const own = new Map(request.messages.map((/** @type {any} */ each) => [each.id, each]))
    const layout = answer === undefined ? extend(latest.get(rule), own) : answer
    latest.set(rule, { layout, seen: new Set(own.keys()) })
    if (!layout) return undefined

    /** @param {any} part */
    async function expand(part) {
      if (part.type !== 'Excerpt') return resolve(part, own)
      const omitted = new Set(part.omit)
      return (await read(part)).messages.filter(({ id }) => !omitted.has(id))
    }
    return {
      ...request,
      messages: (await Promise.all(layout.parts.map(expand))).flat(),
      toolHistory: (layout.toolsOf ? await read(layout.toolsOf) : request).toolHistory,
    }
  }

  ctx.on('llm/stream', (/** @type {any} */ request, /** @type {() => any} */ next) => {
    const rule = rules.get(request.sessionId)
    // Any other purpose is the host's own: a title, or a compaction.
    const { purpose = OWN_PURPOSE } = request
    if (!rule || purpose !== OWN_PURPOSE || rewritten.has(request)) return next()
    return (async function* () {
      const copy = await rewrite(request, rule)
      if (copy) rewritten.add(copy)
      yield* copy ? ctx.llm.stream(copy) : next()
    })()
  })
}
