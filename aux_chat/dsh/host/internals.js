// Every use of something that DSH does not promise to plugins. Each has a probe, so that Python
// can say what is missing and do the safe part.

import { createHash } from 'node:crypto'
import { basename, join } from 'node:path'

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
  'select-model': (ctx) => ctx.sessionController.agents.selectForNextRequest,
  'answer-when-gone': (ctx) => ctx.get('typertGateway')[ORIGINAL].dispatchRpc,
  'move-jobs': () => Jobs.prototype.recordSessionEvent && Jobs.prototype.ensureOwnerCleanup,
  'move-schedules': () => Schedules.prototype.serialize && Schedules.prototype.getDomain,
  'plugin-records': () => sessionModule.appendPluginRecord,
  'read-stored-log': (ctx) =>
    sessionModule.SESSION_FORMAT_VERSION === 4 && ctx.sessionPersistence.resolveCurrentLog,
  'restore-session': () => sessionModule.Session.fromRestore,
  'tool-history': () => sessionModule.Session.prototype.toolHistory,
  unarchive: (ctx) => ctx.workspaceRegistry.unarchiveSession,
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

/** The file of a stored log, if it has the format that `stored_log.py` reads. */
export async function storedLogFile(/** @type {Context} */ ctx, /** @type {string} */ sessionId) {
  const path = await ctx.sessionPersistence.resolveCurrentLog?.(sessionId)
  return path && basename(path) === 'session.v4.jsonl.zstd' ? path : undefined
}

/** Where the host keeps a session's oversize tool output. */
export function spillDirectory(/** @type {string} */ root, /** @type {string} */ sessionId) {
  return join(root, `session-${createHash('sha256').update(sessionId).digest('hex').slice(0, 12)}`)
}

/** The public `selectModel` would also overwrite the user's default model. */
export function selectModel(
  /** @type {Context} */ ctx,
  /** @type {Agent} */ agent,
  /** @type {object} */ selection,
) {
  ctx.sessionController.agents.selectForNextRequest(agent, selection)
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
  const defaults = ctx.agentPresets.serviceFor(agent, 'compaction')?.config
  const override = defaults?.modelPolicies?.find(
    (/** @type {any} */ { provider, model }) =>
      provider === config.provider && model === config.model,
  )
  const { thresholdRatio = 1, headroomTokens = 0 } = { ...defaults, ...override }
  const room = contextWindow - (config.maxTokens ?? 0) - headroomTokens
  return Math.floor(Math.min(contextWindow * thresholdRatio, room))
}

/**
 * The host refuses a command to a deleted session before any handler runs. `answer` may give a
 * result in place of that refusal, to the owner only.
 * @param {Context} ctx
 * @param {(sessionId: string, line: string) => Promise<object | undefined>} answer
 */
export function answerWhenGone(ctx, answer) {
  const gateway = ctx.get('typertGateway')[ORIGINAL]
  const dispatch = gateway.dispatchRpc
  let active = true
  /** @this {unknown} @param {[string, any, AbortSignal, any]} call */
  async function dispatchOrAnswer(...call) {
    const [endpoint, payload, , peer] = call
    const reply = await dispatch.apply(this, call)
    const gone = endpoint === 'commands/execute' && reply.error?.code === 'session/not-found'
    if (!active || !gone || peer.principal.kind !== 'owner') return reply
    const value = await answer(payload.args.agentId, payload.args.line)
    return value ? { ok: true, value } : reply
  }
  ctx.effect(() => {
    gateway.dispatchRpc = dispatchOrAnswer
    return () => {
      active = false
      // Another plugin may have wrapped ours since; then ours stays, and passes everything on.
      if (gateway.dispatchRpc === dispatchOrAnswer) gateway.dispatchRpc = dispatch
    }
  })
}
