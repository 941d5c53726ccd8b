// The host half of dsh-aux-chat. It starts the Python sidecar, registers what that declares and
// carries out its calls. It decides nothing.

import { randomUUID } from 'node:crypto'
import { answerCalls } from './calls/answer.js'
import { eraseCalls } from './calls/erase.js'
import { historyCalls } from './calls/history.js'
import { listCalls } from './calls/list.js'
import { logCalls } from './calls/log.js'
import { modelCalls } from './calls/model.js'
import { prependCalls } from './calls/prepend.js'
import { sessionCalls } from './calls/sessions.js'
import { transferCalls } from './calls/transfer.js'
import { workCalls } from './calls/work.js'
import { serveClient } from './client-files.js'
import { Endpoints, unanswered } from './endpoints.js'
import { relayEvents } from './events.js'
import { answerWhenGone, hasWebApp, hostCommand, hostVersion, probe } from './internals.js'
import { relayKeywords } from './keywords.js'
import { relayRequests } from './requests.js'
import { enforceRules, keepModelsPrivate } from './rules.js'
import { advertise } from './running.js'
import { serveSettings } from './settings.js'
import { Sidecar, SidecarDown } from './sidecar.js'
import { relaySteps } from './steps.js'
import { publishViews } from './views.js'

const SERVICES = [
  'agentDefaultModel',
  'agents',
  'commands',
  'llm',
  'sessionPersistence',
  'sessionProjections',
  'sessionQuery',
  'sessions',
  'systemPrompt',
  'tools',
]
/** The profiles headless, acp and sdk have none of these. */
const WEB_SERVICES = [
  'agentPresets',
  'connection',
  'permissionPresets',
  'sessionController',
  'sessionTitle',
  'workspaceRegistry',
]

/**
 * Whether a sidecar has started in this process, also before a plugin reload. Until one has, an
 * open session may be what a crash left, woken by a page that was quick to reconnect.
 */
let hasStarted = false

/**
 * Needs no service, so that Python starts while the rest of the host does.
 * @param {import('./types.js').Context} ctx
 * @param {unknown} config checked by Python
 * @param {string} python
 */
export async function start(ctx, config, python) {
  const sidecar = new Sidecar(python)
  ctx.effect(() => () => sidecar.stop())
  const services = hasWebApp(ctx) ? [...SERVICES, ...WEB_SERVICES] : SERVICES
  ctx.inject(services, (/** @type {import('./types.js').Context} */ ctx) =>
    connect(ctx, sidecar, config ?? {}),
  )
  // The host prints its URL when this returns, and clients then expect the commands to be there.
  await sidecar.ready().catch((error) => {
    const absent = services.filter((service) => !ctx.get(service)).join(', ')
    if (error instanceof SidecarDown) return
    console.error(`aux-chat: ${absent ? `this DSH lacks ${absent}` : error.message}`)
  })
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {Sidecar} sidecar
 * @param {unknown} config
 */
async function connect(ctx, sidecar, config) {
  const home = ctx.get('dshHomePath')()
  const generation = `gen-${randomUUID()}`
  /** What Python wants back after a restart, for as long as this generation lasts. */
  /** @type {Record<string, Record<string, string>>} */
  const stash = {}
  const endpoints = new Endpoints(ctx, sidecar)

  // First, so that a keyword is never forwarded to another session.
  relayKeywords(ctx, () => endpoints.manifest?.keywords ?? {})
  /** @type {import('./types.js').Methods} */
  const methods = {
    ...endpoints.methods,
    ...enforceRules(ctx),
    ...relaySteps(ctx, sidecar, () => endpoints.manifest?.allSteps ?? false),
    ...publishViews(ctx),
    ...sessionCalls(ctx),
    ...listCalls(ctx),
    ...historyCalls(ctx),
    ...logCalls(ctx),
    ...prependCalls(ctx),
    ...workCalls(ctx),
    ...answerCalls(ctx),
    ...transferCalls(ctx),
    ...modelCalls(ctx),
    ...eraseCalls(ctx),
    'stash/set'({ shelf, key, value }) {
      stash[shelf] ??= Object.create(null)
      if (value === null) delete stash[shelf][key]
      else stash[shelf][key] = value
    },
  }
  relayRequests(ctx, sidecar)
  if (hasWebApp(ctx)) {
    serveClient(ctx, () => status(sidecar, endpoints))
    serveSettings(ctx, sidecar)
  }
  relayEvents(ctx, sidecar, (type) => endpoints.manifest?.events.includes(type) ?? false)

  const missing = await probe(ctx)
  if (!missing.includes('private-model')) keepModelsPrivate(ctx)
  if (!missing.includes('answer-when-gone')) {
    answerWhenGone(ctx, (sessionId, line) => endpoints.runWithoutSession(sessionId, line))
  }

  /** @param {import('./link.js').Link} link */
  async function greet(link) {
    const manifest = await link.call('initialize', {
      generation,
      config,
      home,
      command: hostCommand(),
      spillRoot: ctx.get('spillStore')?.root,
      missing,
      stash,
      version: await hostVersion(ctx),
      live: hasStarted ? ctx.sessions.list().map((/** @type {any} */ { id }) => id) : [],
    })
    hasStarted = true
    endpoints.declare(manifest)
    link.notify('run', { refused: endpoints.refused })
  }
  ctx.effect(() => sidecar.attach({ methods, greet }))
  // Not before, or a program would find DSH without our routes.
  const settled = sidecar.ready().catch(() => {})
  settled.then(() => advertise(ctx, home)).catch((error) => console.error(`aux-chat: ${error}`))
}

/**
 * What the page needs to know: which commands to hide, and what the user should be told.
 * @param {Sidecar} sidecar @param {Endpoints} endpoints
 */
async function status(sidecar, endpoints) {
  const down = await sidecar.ready().then(() => undefined, unanswered)
  const { notices = [], cause } = down
    ? { notices: [down], cause: down }
    : (endpoints.manifest ?? {})
  return { commands: endpoints.commands, notices, cause, isDown: !!down }
}
