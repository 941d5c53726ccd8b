// Reads a session's state, and changes its settings.

import { observe } from '../histories.js'
import { compactionThreshold, selectModel } from '../internals.js'

/** @typedef {import('../types.js').Context} Context */

const PROJECTIONS = [
  'agentPreset',
  'contextPressure',
  'goal',
  'inbox',
  'modelSelection',
  'permissions',
  'plan',
  'sessionListMetadata',
  'sessionStats',
  'title',
  'todos',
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
  const workspaces = ctx.get('workspaceRegistry')?.list() ?? []
  return workspaces.find(({ sessionIds }) => sessionIds.includes(sessionId))
}

/** @param {any} values a session's projections */
function hasQueuedInput({ inbox }) {
  return inbox['next-turn'].length + inbox['next-step'].length > 0
}

/** @param {any} values a session's projections */
function isBlank(values) {
  const { blank = false, lastPromptAt } = values.sessionListMetadata ?? {}
  return blank && lastPromptAt === null && !hasQueuedInput(values)
}

/** Synchronous, so that no message can slip in between this check and what it guards. */
export function assertBlank(/** @type {Context} */ ctx, /** @type {any} */ session) {
  const { values } = ctx.sessionProjections.snapshot(session, ['inbox', 'sessionListMetadata'])
  if (isBlank(values)) return
  throw Object.assign(new Error(`${session.id} holds a conversation`), { code: 'not-blank' })
}

/** Only what the host has measured: without a known window there is no figure. */
function occupancyOf(
  /** @type {Context} */ ctx,
  /** @type {any} */ agent,
  pressure = /** @type {any} */ ({}),
) {
  const { projectedTokens: tokens, contextWindow } = pressure
  if (tokens !== undefined && contextWindow) return { tokens, contextWindow, basis: 'projection' }
  const window = agent?.session.requestContext()?.contextWindow
  const measured = window && ctx.get('tokenMeter')?.measure(agent.session).totalTokens
  return measured ? { tokens: measured, contextWindow: window, basis: 'tokenMeter' } : undefined
}

/** @param {Context} ctx @param {any} agent @param {any} projected */
function goalOf(ctx, agent, { goal: { objective, phase, maxGoalRounds }, roundsStarted }) {
  const armed = agent !== undefined && ctx.get('goals').get(agent)?.activation === 'armed'
  return { objective, phase, armed, roundsLeft: maxGoalRounds - roundsStarted }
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
  const config = agent?.session.requestHeader()?.config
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
    archived: ctx.get('workspaceRegistry')?.archivedSessionIds.includes(id) ?? false,
    lastStep: lastStep && { turn: lastStep.data.turn, time: lastStep.time },
    steps: values.sessionStats?.steps,
    cwd: header.cwd,
    occupancy: occupancyOf(ctx, agent, values.contextPressure),
    compactsAt:
      config && compactionThreshold(ctx, agent, config, values.contextPressure?.contextWindow),
    todos: values.todos ?? [],
    goal: values.goal && goalOf(ctx, agent, values.goal),
    settings: {
      agentPreset: values.agentPreset,
      model: values.modelSelection?.next ?? ctx.agentDefaultModel.currentSelection(),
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
    if (preset !== 'custom') ctx.permissionPresets.set(session, preset)
    if (sandbox) session.append('sandbox/mode', { mode: sandbox })
    if (approval) session.append('approval/policy', { policy: approval })
  },
  planMode: (ctx, agent, on) => ctx.agentPresets.serviceFor(agent, 'planMode').set(agent, on),
  directory: (ctx, agent, path) => ctx.get('workingDirectory').set(agent, path),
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

    async 'session/locate'({ ids }) {
      const place = async (/** @type {string} */ id) => {
        if (!ctx.sessions.get(id) && !(await ctx.sessionPersistence.stat(id))) return 'gone'
        return ctx.workspaceRegistry.archivedSessionIds.includes(id) ? 'archived' : 'present'
      }
      const places = await Promise.all(ids.map(place))
      return Object.fromEntries(places.map((each, index) => [ids[index], each]))
    },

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

    'session/archive'({ sessionId, onlyIfBlank }) {
      if (onlyIfBlank) assertBlank(ctx, ctx.sessions.get(sessionId))
      return ctx.workspaceRegistry.archiveSession(sessionId)
    },
    'session/unarchive': ({ sessionId }) => ctx.workspaceRegistry.unarchiveSession(sessionId),
  }
}
