// Starts sessions and gives them work: prompts, to-dos and goals.

import { hosted } from '../messages.js'
import { wake } from './sessions.js'

/**
 * @typedef {import('../types.js').Context} Context
 * @typedef {import('../types.js').Agent} Agent
 */

/** @param {Agent} agent @param {(event: any) => boolean} test */
const hasLogged = (agent, test) => agent.session.snapshotEvents().some(test)

/**
 * Whether the message is in the log, by the time that the agent has logged it or has stopped.
 * @param {Context} ctx @param {Agent} agent @param {(message: any) => boolean} isWanted
 */
export async function arrives(ctx, agent, isWanted) {
  const isIt = (/** @type {any} */ { type, data }) => type === 'user/message' && isWanted(data)
  if (hasLogged(agent, isIt)) return true
  const logged = Promise.withResolvers()
  const stop = ctx.on('session/event', (/** @type {unknown} */ _, /** @type {any} */ event) => {
    if (isIt(event)) logged.resolve(null)
  })
  await Promise.race([logged.promise, agent.whenIdle()]).finally(stop)
  return hasLogged(agent, isIt)
}

/** Takes a prompt, and the context that goes with it, out of the queue. */
function unqueue(/** @type {Agent} */ { inbox }, /** @type {string} */ requestId) {
  for (const { id, source } of [...inbox.nextStep, ...inbox.nextTurn]) {
    if (source.rpcId === requestId || source.withRequest === requestId) inbox.remove(id)
  }
}

/** @type {Record<string, (goals: any, agent: Agent, goal: any) => unknown>} */
const GOAL_ACTIONS = {
  arm: (goals, agent, goal) => goals.resume(agent, goal),
  disarm: (goals, agent) => goals.disarm(agent),
  clear: (goals, agent, goal) => goals.clear(agent, goal),
}

/**
 * @param {Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function workCalls(ctx) {
  return {
    'session/wake': async ({ sessionId }) => void (await wake(ctx, sessionId)),

    'session/flush': async ({ sessionId }) =>
      void (await ctx.sessions.flush((await wake(ctx, sessionId)).session)),

    'session/fork-blank': async ({ sessionId }) =>
      (await ctx.sessionController.fork({ sessionId, atSeq: 0 })).sessionId,

    'session/create': async ({ sessionId, workspaceId, cwd }) => {
      const workspaces = /** @type {any[]} */ (ctx.workspaceRegistry.list())
      workspaceId ??= workspaces.find(({ path }) => path === cwd)?.id
      const place = workspaceId ? { workspaceId } : { cwd: cwd ?? undefined }
      return (await ctx.sessionController.create({ sessionId, ...place })).sessionId
    },

    /** Returns once the message is on disk. A repeat sends it only if it never got there. */
    async 'session/prompt'({ sessionId, requestId, text, context }) {
      const agent = await wake(ctx, sessionId)
      const isPrompt = (/** @type {any} */ { source }) => source.rpcId === requestId
      if (!(await arrives(ctx, agent, isPrompt))) {
        // A crash can leave it queued, with nothing to wake the agent.
        unqueue(agent, requestId)
        for (const each of context) {
          const message = hosted({ ...each, role: 'user' })
          agent.inject({ ...message, source: { ...message.source, withRequest: requestId } })
        }
        const request = { requestId, sessionId, mode: 'queue', content: [{ type: 'text', text }] }
        try {
          await ctx.sessionController.prompt(request, new AbortController().signal)
          if (!(await arrives(ctx, agent, isPrompt))) throw new Error('its first step did not run')
        } finally {
          unqueue(agent, requestId)
        }
      }
      await ctx.sessions.flush(agent.session)
    },

    async 'session/steer'({ sessionId, kind, text }) {
      const agent = await wake(ctx, sessionId)
      agent.steer(hosted({ role: 'user', kind, text }))
    },

    async 'session/seed-todos'({ sessionId, todos }) {
      const agent = await wake(ctx, sessionId)
      if (hasLogged(agent, ({ type }) => type === 'todo/write')) return
      agent.session.append('todo/write', { todos })
      await ctx.sessions.flush(agent.session)
    },

    async 'goal/seed'({ sessionId, goal: { objective, roundsLeft, phase, armed } }) {
      const [agent, goals] = [await wake(ctx, sessionId), ctx.get('goals')]
      if (hasLogged(agent, ({ type }) => type === 'goal/change')) return
      const goal = goals.create(agent, { objective, maxGoalRounds: roundsLeft })
      if (phase !== 'active') goals.pause(agent, goal)
      else if (!armed) goals.disarm(agent)
      await ctx.sessions.flush(agent.session)
    },

    async 'goal/change'({ sessionId, action }) {
      const [agent, goals] = [await wake(ctx, sessionId), ctx.get('goals')]
      const goal = goals.get(agent)
      if (goal) GOAL_ACTIONS[action](goals, agent, goal)
      await ctx.sessions.flush(agent.session)
    },
  }
}
