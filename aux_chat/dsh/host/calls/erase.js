// Deletes a session. The host has no call for that, and the order of these steps matters.

import { rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { lifecycleDisposer, projectionCache, spillDirectory } from '../internals.js'
import { assertBlank, workspaceOf } from './sessions.js'

/** @typedef {import('../types.js').Context} Context */

/** Synchronous, so that no request can resume the session from a log that is half gone. */
function remove(/** @type {string} */ directory) {
  // The retries are for Windows, where a file cannot be deleted while something reads it.
  rmSync(directory, { recursive: true, force: true, maxRetries: 3, retryDelay: 20 })
}

/** @param {Context} ctx @param {import('../types.js').Session} session */
async function eraseLive(ctx, session) {
  const directory = dirname(ctx.sessionPersistence.locate(session.header).path)
  await lifecycleDisposer(ctx, session.id)()
  remove(directory)
  return true
}

/** Holds the log's write lock meanwhile, and so fails if another host has the session open. */
async function eraseStored(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const path = await ctx.sessionPersistence.resolveCurrentLog(sessionId)
  if (!path) return false
  // The lock is tried before the log is read: any other failure is a damaged log that nobody holds.
  const lock = await ctx.sessionPersistence
    .open(sessionId, 'write')
    .catch((/** @type {any} */ error) => {
      if (error.name === 'SessionAlreadyOwnedError') throw error
    })
  remove(dirname(path))
  await lock?.close()
  return true
}

/** @param {Context} ctx @param {string} sessionId */
async function detach(ctx, sessionId) {
  await Promise.all([
    workspaceOf(ctx, sessionId)?.detachSession(sessionId),
    ctx.workspaceRegistry.unarchiveSession?.(sessionId),
  ])
  return true
}

/**
 * @param {Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function eraseCalls(ctx) {
  return {
    async 'session/erase'({ sessionId, onlyIfBlank, spillRoots, dropCache }) {
      // Only a live session can be checked with no gap before the deletion.
      if (onlyIfBlank) await ctx.sessionController.resolveAgent(sessionId)
      const live = ctx.sessions.get(sessionId)
      if (live && onlyIfBlank) assertBlank(ctx, live)
      const logRemoved = await (live ? eraseLive(ctx, live) : eraseStored(ctx, sessionId))
      for (const root of spillRoots) remove(spillDirectory(root, sessionId))
      const [workspaceDetached] = await Promise.all([
        detach(ctx, sessionId),
        dropCache && projectionCache(ctx).delete(sessionId),
      ])
      return { logRemoved, cacheRemoved: dropCache, workspaceDetached }
    },
  }
}
