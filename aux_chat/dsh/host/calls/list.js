// Lists the sessions. DSH's own list opens every log each time, for a header that never changes.

import { storedSessionIds } from '../internals.js'

const PROJECTIONS = ['sessionListMetadata', 'title', 'workingDirectory']
/** Beyond this many new sessions, reading all headers is quicker than looking for each. */
const FEW = 10

/**
 * @param {import('../types.js').Context} ctx
 * @returns {import('../types.js').Methods}
 */
export function listCalls(ctx) {
  /** @type {Map<string, any>} */
  let headers = new Map()
  // A Keep gives a closed session a new header.
  ctx.on('session/disposed', (/** @type {any} */ session) => headers.delete(session.id))

  /** @returns {Promise<any[]>} */
  async function storedHeaders() {
    const ids = storedSessionIds(ctx)
    const unknown = ids?.filter((id) => !headers.has(id) && !ctx.sessions.get(id))
    if (!ids || !unknown || unknown.length > FEW) {
      /** @type {any[]} */
      const all = await ctx.sessionPersistence.list()
      headers = new Map(all.map(({ header }) => [header.id, header]))
      return [...headers.values()]
    }
    for (const id of unknown) {
      // DSH leaves a log that it cannot read out of its list too.
      const found = await ctx.sessionPersistence.stat(id).catch(() => undefined)
      if (found) headers.set(id, found.header)
    }
    return ids.flatMap((id) => headers.get(id) ?? [])
  }

  /** @param {any} header */
  function row(header) {
    const live = ctx.sessions.get(header.id)
    const { values = {} } = live
      ? ctx.sessionProjections.snapshot(live, PROJECTIONS)
      : (ctx.get('sessionProjectionCache')?.cachedSnapshot(header, PROJECTIONS) ?? {})
    return {
      id: header.id,
      directory: values.workingDirectory ?? header.cwd ?? '',
      updatedAt: Math.max(header.createdAt, values.sessionListMetadata?.lastPromptAt ?? 0),
      running: ctx.agents.get(header.id)?.status === 'running',
      title: values.title ?? '',
      blank: values.sessionListMetadata?.blank,
    }
  }

  return {
    async 'session/list'() {
      const closed = (await storedHeaders()).filter(({ id }) => !ctx.sessions.get(id))
      const open = ctx.sessions.list().map((/** @type {any} */ session) => session.header)
      const archived = new Set(ctx.workspaceRegistry.archivedSessionIds)
      return [...closed, ...open]
        .filter(({ id, origin }) => origin !== 'subagent' && !archived.has(id))
        .map(row)
        .filter(({ blank }) => !blank)
        .sort((a, b) => b.updatedAt - a.updatedAt)
    },
  }
}
