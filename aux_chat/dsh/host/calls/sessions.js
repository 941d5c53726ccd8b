// Reads a session's state, and changes its settings.

import { observe } from '../histories.js'
import { selectModel } from '../internals.js'

/** @typedef {import('../types.js').Context} Context */

const PROJECTIONS = [
  'agentPreset',
  'contextPressure',
  'inbox',
  'modelSelection',
  'permissions',
  'plan',
  'sessionListMetadata',
  'title',
  'workingDirectory',
]

/** The session's agent, resumed from disk if need be. */
export async function wake(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const { agent, error } = await ctx.sessionController.resolveAgent(sessionId)
  if (error) throw error
  return agent
}

export function workspaceOf(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  /** @type {any[]} */
  const workspaces = ctx.workspaceRegistry.list()
  return workspaces.find(({ sessionIds }) => sessionIds.includes(sessionId))
}

/** @param {any} values a session's projections */
function hasQueuedInput({ inbox }) {
  return inbox['next-turn'].length + inbox['next-step'].length > 0
}

/** @param {any} values a session's projections */
function isBlank(values) {
  const { blank, lastPromptAt } = values.sessionListMetadata
  return blank && lastPromptAt === null && !hasQueuedInput(values)
}

/** Synchronous, so that no message can slip in between this check and what it guards. */
export function assertBlank(/** @type {Context} */ ctx, /** @type {any} */ session) {
  if (isBlank(ctx.sessionProjections.snapshot(session, PROJECTIONS).values)) return
  throw Object.assign(new Error(`${session.id} holds a conversation`), { code: 'not-blank' })
}

/**
 * @param {Context} ctx
 * @param {any} header
 * @param {any} values the session's projections
 * @param {(type: string) => any} last finds its latest event of a type
 */
function facts(ctx, header, values, last) {
  const { id } = header
  const agent = ctx.agents.get(id)
  const preset = values.permissions?.currentValue
  const lastStep = last('step/start')
  return {
    id,
    parentId: header.parentSession,
    subagent: header.origin === 'subagent',
    title: values.title,
    live: agent !== undefined,
    running: agent?.status === 'running',
    queued: hasQueuedInput(values),
    blank: isBlank(values),
    archived: ctx.workspaceRegistry.archivedSessionIds.includes(id),
    lastStep: lastStep && { turn: lastStep.data.turn, time: lastStep.time },
    tokens: values.contextPressure?.projectedTokens,
    settings: {
      agentPreset: values.agentPreset,
      model: values.modelSelection.next ?? ctx.agentDefaultModel.currentSelection(),
      permissions:
        preset === 'custom'
          ? {
              preset,
              sandbox: last('sandbox/mode')?.data.mode,
              approval: last('approval/policy')?.data.policy,
            }
          : { preset },
      // A pending change takes effect with the session's next step.
      planMode: values.plan?.active !== values.plan?.pending,
      directory: values.workingDirectory ?? header.cwd,
      workspaceId: workspaceOf(ctx, id)?.id,
    },
  }
}

/** @param {Context} ctx @param {string} sessionId */
async function describe(ctx, sessionId) {
  const live = ctx.sessions.get(sessionId)
  if (live) {
    const last = (/** @type {string} */ type) => {
      for (let seq = live.seq - 1; seq >= 0; seq--) {
        if (live.eventAt(seq).type === type) return live.eventAt(seq)
      }
    }
    return facts(ctx, live.header, ctx.sessionProjections.snapshot(live, PROJECTIONS).values, last)
  }
  /** @param {{header: any, projections: any, events: any[]}} log */
  const read = ({ header, projections, events }) =>
    facts(ctx, header, projections.values, (type) => events.findLast((each) => each.type === type))
  return observe(ctx, sessionId, read, 'all').catch((error) => {
    if (error.code === 'SESSION_QUERY_SESSION_NOT_FOUND') return null
    throw error
  })
}

/** @type {Record<string, (ctx: Context, agent: import('../types.js').Agent, value: any) => unknown>} */
const SETTERS = {
  agentPreset: (ctx, agent, id) => ctx.agentPresets.select(agent, id),
  model: selectModel,
  permissions(ctx, { session }, { preset, sandbox, approval }) {
    if (preset !== 'custom') return ctx.permissionPresets.set(session, preset)
    if (sandbox) session.append('sandbox/mode', { mode: sandbox })
    if (approval) session.append('approval/policy', { policy: approval })
  },
  planMode: (ctx, agent, on) => ctx.agentPresets.serviceFor(agent, 'planMode').set(agent, on),
  directory: (ctx, agent, path) => ctx.workingDirectory.set(agent, path),
  workspaceId: (ctx, agent, id) => ctx.workspaceRegistry.get(id).attachSession(agent.id),
  title: (ctx, agent, title) => ctx.sessionTitle.rename(agent.session, title),
}

/**
 * @param {Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function sessionCalls(ctx) {
  return {
    'session/describe': ({ sessionId }) => describe(ctx, sessionId),

    /** Applies what it can, in order, and gives the reason for each setting that it could not. */
    async 'session/configure'({ sessionId, changes }) {
      const agent = await wake(ctx, sessionId)
      /** @type {Record<string, string>} */
      const failures = {}
      for (const [name, value] of Object.entries(changes)) {
        try {
          await SETTERS[name](ctx, agent, value)
        } catch (/** @type {any} */ error) {
          failures[name] = error.message
        }
      }
      return failures
    },

    'session/archive': ({ sessionId }) => ctx.workspaceRegistry.archiveSession(sessionId),
    'session/unarchive': ({ sessionId }) => ctx.workspaceRegistry.unarchiveSession(sessionId),
  }
}
