// Runs Python's pre-step waterfall around the host's own listeners.

import { AsyncResource } from 'node:async_hooks'
import { consult, Deadline } from './deadline.js'
import { plain, resolve } from './messages.js'
import { rules } from './rules.js'

/**
 * @param {import('./types.js').Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {() => boolean} wantsAllSteps
 * @returns {import('./types.js').Methods}
 */
export function relaySteps(ctx, sidecar, wantsAllSteps) {
  /** @type {Map<number, () => Promise<object>>} how to go on with each step that is under way */
  const continuations = new Map()
  /** @type {WeakMap<object, number>} the turn in which we last kept an agent waiting */
  const delayedTurn = new WeakMap()
  let lastId = 0

  /** @param {any} step @param {() => Promise<any>} next */
  async function preStep({ agent, messages, turn, step, signal }, next) {
    const rule = rules.get(agent.id)
    const vital = rule?.vital ?? false
    if (!(rule || wantsAllSteps()) || delayedTurn.get(agent) === turn) return next()

    const id = ++lastId
    const deadline = new Deadline(vital, signal)
    // The host finds the running agent through async context, which a pipe does not carry.
    const nextInContext = AsyncResource.bind(next)
    /** @type {Promise<any> | undefined} */
    let rest
    continuations.set(id, async () => {
      deadline.pause()
      rest ??= nextInContext()
      const decision = await rest?.finally(() => deadline.resume())
      const entering = decision.kind === 'reject' ? null : decision.messages
      return { messages: entering?.map((/** @type {any} */ each) => plain(each)) ?? null }
    })

    const params = {
      id,
      requiredBy: vital ? rule?.plugin : null,
      step: {
        sessionId: agent.id,
        turn,
        number: step,
        opening: agent.session.surface.nodes.length === 0,
        messages: messages.map((/** @type {any} */ each) => plain(each)),
      },
    }
    let answer
    try {
      answer = await consult(sidecar, 'step/run', params, deadline)
    } catch (error) {
      await rest // the host's own failure comes first
      // The step has taken these from the queue; a failed turn would lose them.
      agent.inbox.splice(step === 1 ? 'next-turn' : 'next-step', 0, 0, messages)
      throw error
    } finally {
      continuations.delete(id)
    }

    if (answer === undefined) {
      if (deadline.signal.aborted) delayedTurn.set(agent, turn)
      return rest ?? next()
    }
    const decision = await rest
    if (answer.messages === null) return { kind: 'reject' }
    const known = new Map([...messages, ...(decision?.messages ?? [])].map((m) => [m.id, m]))
    const entering = answer.messages.map((/** @type {any} */ part) => resolve(part, known))
    return { ...decision, kind: 'enter', messages: entering }
  }

  // Prepended, so that it runs before the gate that rejects the steps of archived sessions.
  ctx.on('agent/pre-step', preStep, { prepend: true })

  return {
    'step/next'({ id }) {
      const proceed = continuations.get(id)
      if (!proceed) throw new Error('the host has gone on with this step')
      return proceed()
    },
  }
}
