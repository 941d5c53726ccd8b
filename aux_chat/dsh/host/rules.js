// Python's standing decisions about claimed sessions, for where the host needs an answer at once.

import { assertBlank } from './calls/sessions.js'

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

  return {
    'rule/set'({ sessionId, rule, onlyIfBlank }) {
      if (!rule) return void rules.delete(sessionId)
      if (onlyIfBlank) assertBlank(ctx, ctx.sessions.get(sessionId))
      offerSection(rule)
      rules.set(sessionId, rule)
    },
  }
}
