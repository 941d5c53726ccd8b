// Tells Python what happens in the host. Nothing here waits for an answer.

/**
 * @param {import('./types.js').Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {(type: string) => boolean} isWatched
 */
export function relayEvents(ctx, sidecar, isWatched) {
  ctx.on('agent/status', (/** @type {any} */ { agent, status }) => {
    if (status === 'idle') sidecar.notify('session/idle', { sessionId: agent.id })
  })
  ctx.on('session/event', (/** @type {any} */ session, /** @type {any} */ event) => {
    if (isWatched(event.type)) sidecar.notify('session/event', { sessionId: session.id, event })
  })
}
