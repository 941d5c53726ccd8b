// Every use of something that DSH does not promise to plugins. Each has a probe, so that Python
// can say what is missing and do the safe part.

import { createHash } from 'node:crypto'
import { existsSync, readdirSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'

/** @typedef {import('./types.js').Context} Context */
/** @typedef {import('./types.js').Agent} Agent */

const ORIGINAL = Symbol.for('cordis.original')
const EFFECT = Symbol.for('cordis.effect')

/** @type {any} the host's session module, which cannot be imported from outside its profile */
let sessionModule
/** @type {any} the classes of the host's job and schedule services, which may start after us */
let Jobs
/** @type {any} */
let Schedules

/** @type {Record<string, (ctx: Context) => unknown>} */
const PROBES = {
  'stop-agent': (ctx) => ctx.fiber._disposables[Symbol.iterator],
  'drop-cache': (ctx) => projectionCache(ctx).delete,
  'answer-when-gone': (ctx) => ctx.get('typertGateway')[ORIGINAL].dispatchRpc,
  'move-jobs': () => Jobs.prototype.recordSessionEvent && Jobs.prototype.ensureOwnerCleanup,
  'move-schedules': () => Schedules.prototype.serialize && Schedules.prototype.getDomain,
  'plugin-records': () => sessionModule.appendPluginRecord,
  'private-model': (ctx) => ctx.agentDefaultModel[ORIGINAL].saveSelection,
  'read-stored-log': (ctx) =>
    sessionModule.SESSION_FORMAT_VERSION === 4 && ctx.sessionPersistence.resolveCurrentLog,
  'restore-session': () => sessionModule.Session.fromRestore,
  'rewrite-log': ({ sessionPersistence: store }) =>
    store.encodeMaterialization &&
    store.decodeStoredLog &&
    store.writeSyncedTempFile &&
    sessionModule.buildForkSeed,
  'tool-history': () => sessionModule.Session.prototype.toolHistory,
  unarchive: (ctx) => ctx.workspaceRegistry.unarchiveSession,
  'web-app': (ctx) => ctx.sessionController.prompt,
}

/** @returns {Promise<string[]>} the names of the features that this host lacks */
export async function probe(/** @type {Context} */ ctx) {
  const load = (/** @type {string} */ name) => ctx.get('loader').import(`@deepseek-ai/${name}`)
  sessionModule ??= await load('dsh-session')
  Jobs ??= (await load('dsh-jobs-local').catch(() => ({}))).default
  Schedules ??= (await load('dsh-schedule').catch(() => ({}))).default
  return Object.keys(PROBES).filter((name) => {
    try {
      return typeof PROBES[name](ctx) !== 'function'
    } catch {
      return true
    }
  })
}

/** Whether the web app's services will come. A service that starts late looks like none. */
export function hasWebApp(/** @type {Context} */ ctx) {
  /** @type {any[]} */
  const rows = [...ctx.get('loader').entries()]
  return rows.some(({ options }) => /dsh-(web-app|api-session-controller)$/.test(options.name))
}

/** How this DSH is started from a shell. The desktop app cannot be. */
export function hostCommand() {
  if (process.versions.electron) return []
  return 'pkg' in process ? [process.execPath] : [process.execPath, process.argv[1]]
}

/** Older hosts do not say. */
export async function hostVersion(/** @type {Context} */ ctx) {
  const boot = await ctx
    .get('loader')
    .import('@deepseek-ai/dsh-app-boot')
    .catch(() => ({}))
  return boot.getDshRuntimeVersion?.()
}

/** What stops an agent's turn and jobs, closes its log and takes it off the session list. */
export function lifecycleDisposer(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const label = `agentLoop.lifecycle(${sessionId})`
  for (const runtime of ctx.registry.values()) {
    for (const fiber of runtime.fibers) {
      for (const dispose of fiber._disposables) if (dispose[EFFECT]?.label === label) return dispose
    }
  }
  throw new Error(`the host gives no way to stop ${sessionId}`)
}

/** Deleting through the table queues behind the last write; unlinking the file would lose to it. */
export function projectionCache(/** @type {Context} */ ctx) {
  return ctx.get('storageDomain').get('session_projcache').table('sessions')
}

/** The ids of the sessions on disk, also those of other hosts, if they are stored as we know it. */
export function storedSessionIds(/** @type {Context} */ ctx) {
  const { root } = ctx.sessionPersistence
  if (typeof root !== 'string' || sessionModule.SESSION_FORMAT_VERSION !== 4) return undefined
  /** @param {string} folder */
  const foldersIn = (folder) =>
    (existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [])
      .filter((entry) => entry.isDirectory())
      .map((entry) => entry.name)
  return foldersIn(root).flatMap((project) => foldersIn(join(root, project)))
}

/** The file of a stored log, if it has the format that `stored_log.py` reads. */
export async function storedLogFile(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const path = await ctx.sessionPersistence.resolveCurrentLog?.(sessionId)
  return path && basename(path) === 'session.v4.jsonl.zstd' ? path : undefined
}

/**
 * The events of a branch at that position, with any turn that was open there brought to an end.
 * @param {object[]} events @param {number} throughSeq
 * @returns {any[]}
 */
export const forkSeed = (events, throughSeq) => sessionModule.buildForkSeed(events, throughSeq)

/**
 * Replaces a closed session's log in one step, once the host has shown that it can read the new one.
 * @param {Context} ctx @param {{header: any, inheritedEventCount: number}} log @param {object[]} events
 */
export async function replaceStoredLog(ctx, log, events) {
  const { sessionPersistence: store } = ctx
  const { path } = store.locate(log.header)
  const content = await store.encodeMaterialization(log.header, log.inheritedEventCount, events)
  const decoded = await store.decodeStoredLog(path, log.header.id, Buffer.from(content), 'unsaved')
  if (decoded.events.length !== events.length)
    throw new Error('the new log does not read back whole')
  restoreSession(log, decoded.events, ctx).deriveMessages()
  await rename(await store.writeSyncedTempFile(path, content), path)
  if (process.platform !== 'win32') await store.syncDirPosix?.(dirname(path))
}

/**
 * What the host knows of a model's cache. Only its adapter for other vendors says anything.
 * @param {Context} ctx @param {{provider: string, model: string}} config
 */
export function cacheOf(ctx, { provider, model }) {
  const snapshot = ctx.llm[ORIGINAL].adapters?.get(provider)?.adapter.current?.()
  return {
    api: snapshot?.models?.getModel(provider, model)?.api,
    retention: snapshot?.profiles?.get(provider)?.cacheRetention,
  }
}

/**
 * The host makes each model that a user selects the default. `isPrivate` can prevent that.
 * @param {Context} ctx @param {() => boolean} isPrivate
 */
export function guardDefaultModel(ctx, isPrivate) {
  wrap(ctx, ctx.agentDefaultModel[ORIGINAL], 'saveSelection', async (save) => isPrivate() || save())
}

/** Where the host keeps a session's oversize tool output. */
export function spillDirectory(/** @type {string} */ root, /** @type {string} */ sessionId) {
  return join(root, `session-${createHash('sha256').update(sessionId).digest('hex').slice(0, 12)}`)
}

/** Before DSH 0.2.2, the only public way would also overwrite the user's default model. */
export function selectModel(
  /** @type {Context} */ ctx,
  /** @type {Agent} */ agent,
  /** @type {object} */ selection,
) {
  if (agent.model?.select) return agent.model.select(selection)
  return ctx.sessionController.agents.selectForNextRequest(agent, selection)
}

/** Makes one agent the owner of another's jobs: it gets their notices, and may read and stop them. */
export function moveJobs(
  /** @type {Context} */ ctx,
  /** @type {Agent} */ from,
  /** @type {Agent} */ to,
) {
  const jobs = ctx.get('jobs')?.[ORIGINAL]
  for (const job of jobs?.store.values() ?? []) {
    if (job.owner !== from) continue
    jobs.emit({ type: 'removed', job: jobs.view(job) }, from)
    jobs.ensureOwnerCleanup(to)
    // The call that started it is in the other log.
    Object.assign(job, { owner: to, toolCall: undefined })
    if (job.finishedAt === undefined) jobs.recordSessionEvent(job)
    jobs.emit({ type: 'registered', job: jobs.view(job) }, to)
  }
}

/** Deleting a schedule and making it again would change its id and restart its interval. */
export async function moveSchedules(
  /** @type {Context} */ ctx,
  /** @type {string} */ fromId,
  /** @type {string} */ toId,
) {
  const schedules = ctx.get('schedule')?.[ORIGINAL]
  await schedules?.serialize(async () => {
    const tasks = (await schedules.getDomain()).table('tasks')
    for (const [id, task] of [...tasks.entries()]) {
      if (task.sessionId !== fromId || task.status !== 'active') continue
      await tasks.put(id, { ...task, sessionId: toId })
      schedules.emitChanged()
    }
  })
}

/** Any other event type of our own would make the log unreadable after a restart. */
export function appendRecord(
  /** @type {import('./types.js').Session} */ session,
  /** @type {string} */ type,
  /** @type {object} */ data,
) {
  sessionModule.appendPluginRecord(session, type, data)
}

/** A detached session over some of a log's events. */
export function restoreSession(
  /** @type {any} */ { header, inheritedEventCount },
  /** @type {object[]} */ events,
  /** @type {Context} */ ctx,
) {
  return sessionModule.Session.fromRestore(
    header.id,
    events,
    structuredClone(header),
    inheritedEventCount,
    'shared-frozen',
    ctx.sessions.projections,
  )
}

/**
 * The size in tokens at which the host compacts, or would overflow if it does not compact.
 * @param {Context} ctx
 * @param {Agent} agent
 * @param {{provider: string, model: string, maxTokens?: number}} config
 * @param {number | undefined} contextWindow
 */
export function compactionThreshold(ctx, agent, config, contextWindow) {
  if (contextWindow === undefined) return null
  const defaults = ctx.get('agentPresets')?.serviceFor(agent, 'compaction')?.config
  const override = defaults?.modelPolicies?.find(
    (/** @type {any} */ { provider, model }) =>
      provider === config.provider && model === config.model,
  )
  const policy = { ...defaults, ...override }
  const { thresholdRatio = 1, headroomTokens = 0, retainRatio = 0, auto = true } = policy
  const room = contextWindow - (config.maxTokens ?? 0)
  const threshold = Math.floor(Math.min(contextWindow * thresholdRatio, room - headroomTokens))
  // The host does not compact where it would keep as much as it allows.
  if (auto && room > 0 && threshold > (policy.retainTokens ?? room * retainRatio)) return threshold
  return room > 0 ? room : contextWindow
}

/**
 * The host refuses a command to a deleted session before any handler runs. `answer` may give a
 * result in place of that refusal, to the owner only.
 * @param {Context} ctx
 * @param {(sessionId: string, line: string) => Promise<object | undefined>} answer
 */
export function answerWhenGone(ctx, answer) {
  const gateway = ctx.get('typertGateway')[ORIGINAL]
  wrap(ctx, gateway, 'dispatchRpc', async (dispatch, endpoint, payload, _signal, peer) => {
    const reply = await dispatch()
    const gone = endpoint === 'commands/execute' && reply.error?.code === 'session/not-found'
    if (!gone || peer.principal.kind !== 'owner') return reply
    const value = await answer(payload.args.agentId, payload.args.line)
    return value ? { ok: true, value } : reply
  })
}

/**
 * Has `around` answer the calls of one of the host's methods, for as long as `ctx` lives.
 * @param {Context} ctx @param {any} owner @param {string} method
 * @param {(proceed: () => any, ...args: any[]) => unknown} around
 */
function wrap(ctx, owner, method, around) {
  const original = owner[method]
  let active = true
  /** @this {unknown} @param {unknown[]} args */
  function wrapped(...args) {
    const proceed = () => original.apply(this, args)
    return active ? around(proceed, ...args) : proceed()
  }
  ctx.effect(() => {
    owner[method] = wrapped
    return () => {
      active = false
      // Another plugin may have wrapped ours since; then ours stays, and passes everything on.
      if (owner[method] === wrapped) owner[method] = original
    }
  })
}
