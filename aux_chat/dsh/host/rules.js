// Python's standing decisions about claimed sessions, for where the host needs an answer at once.

import { assertBlank } from './calls/sessions.js'
import { guardDefaultModel } from './internals.js'

/** After every section of the host's own, so that the text before it stays cached. */
const LAST_SECTION = 20_000

/**
 * Outlives a plugin reload, so that no session is unguarded while the new sidecar starts.
 * @type {Map<string, import('./types.js').Rule>}
 */
export const rules = new Map()

/**
 * @param {import('./types.js').Context} ctx
 * @returns {import('./types.js').Methods}
 */
export function enforceRules(ctx) {
  ctx.tools.guard((/** @type {any} */ { agent, name }) => {
    const denied = rules.get(agent?.id)?.deniedTools
    return denied && Object.hasOwn(denied, name) ? denied[name] : undefined
  })

  /** One registration serves all sessions; the host leaves out a section that is empty. */
  const offered = new Set()
  /** @param {import('./types.js').Rule} rule */
  function offerSection({ section }) {
    if (!section || offered.has(section.name)) return
    offered.add(section.name)
    ctx.systemPrompt.section({
      name: section.name,
      order: LAST_SECTION,
      interpolate: false,
      text(/** @type {any} */ { agent }) {
        const own = rules.get(agent?.id)?.section
        return own?.name === section.name ? own.text : ''
      },
    })
  }
  rules.forEach(offerSection)

  ctx.on('agent/created', (/** @type {any} */ { agent }) => denyCommands(agent))

  return {
    'rule/set'({ sessionId, rule, onlyIfBlank }) {
      if (rule && onlyIfBlank) assertBlank(ctx, ctx.sessions.get(sessionId))
      if (rule) {
        offerSection(rule)
        rules.set(sessionId, rule)
      } else rules.delete(sessionId)
      denyCommands(ctx.agents.get(sessionId))
    },
  }
}

/** @type {WeakMap<object, {denied: string, disposers: (() => void)[]}>} by agent */
const shadows = new WeakMap()

/** Shadows each command that an agent's rule denies. Unregistered, its line would go to the model. */
function denyCommands(/** @type {import('./types.js').Agent} */ agent) {
  const entries = Object.entries(rules.get(agent?.id)?.deniedCommands ?? {})
  const [denied, before] = [JSON.stringify(entries), shadows.get(agent)]
  if (denied === (before?.denied ?? '[]')) return
  for (const dispose of before?.disposers ?? []) dispose()
  const disposers = entries.map(([name, text]) =>
    agent.ctx.get('commands').register({
      name,
      description: text,
      input: { hint: text },
      handler: () => ({ kind: 'error', text }),
    }),
  )
  shadows.set(agent, { denied, disposers })
}

/** @param {import('./types.js').Context} ctx */
export function keepModelsPrivate(ctx) {
  // The host saves the default in the same tick in which it logs the selection.
  let isPrivate = false
  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ { type }) => {
    if (type !== 'model/selection') return
    isPrivate = rules.get(session.id)?.privateModel ?? false
    queueMicrotask(() => {
      isPrivate = false
    })
  })
  guardDefaultModel(ctx, () => isPrivate)
}
