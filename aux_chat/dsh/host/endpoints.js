// Registers the commands, routes and tools that Python declares, and passes their calls on.

import { randomUUID } from 'node:crypto'
import { PassThrough, Readable } from 'node:stream'
import constants from '../client/constants.json' with { type: 'json' }
import { SidecarDown } from './sidecar.js'

/** @typedef {import('./types.js').Manifest} Manifest */

/** All of them, so that Python can answer a wrong one with 405 instead of the host's 404. */
const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']
const JSON_HEADERS = {
  'content-type': 'application/json; charset=utf-8',
  'cache-control': 'no-store',
}

const STREAM_HEADERS = {
  'content-type': 'application/x-ndjson; charset=utf-8',
  'cache-control': 'no-store, no-transform',
}

/** Registered even while Python does not declare them, since their lines would go to the model. */
const RESERVED = [...constants.typedCommands, ...constants.internalCommands].map((name) => ({
  name,
  maxInput: 2 ** 21,
  description: 'Not available now',
  hint: '…',
  internal: constants.internalCommands.includes(name),
  outlivesSession: false,
}))

/** Words a failure of the link as Python words a refusal. */
export function unanswered(/** @type {Error} */ error) {
  const { message } = error
  return error instanceof SidecarDown
    ? `aux-chat/internal: ${message}`
    : `aux-chat/internal: the plugin did not answer; try again (${message})`
}

/** @param {{status: number, body: string, headers?: object}} reply */
export const asResponse = ({ status, body, headers }) =>
  new Response(body, { status, headers: { ...JSON_HEADERS, ...headers } })

export class Endpoints {
  /** @type {Manifest | undefined} */
  manifest
  /** @type {Record<string, string>} why the host would not register an endpoint, by its name */
  refused = {}
  /** @type {(() => void)[]} */
  #disposers = []
  /** @type {Map<string, (line: string) => void>} the routes that are streaming, by call */
  #streams = new Map()
  /** @type {import('./types.js').Methods} */
  methods = { 'route/line': ({ stream, line }) => this.#streams.get(stream)?.(line) }
  #ctx
  #sidecar

  /**
   * @param {import('./types.js').Context} ctx
   * @param {import('./sidecar.js').Sidecar} sidecar
   */
  constructor(ctx, sidecar) {
    this.#ctx = ctx
    this.#sidecar = sidecar
    this.#register()
  }

  get commands() {
    const declared = this.manifest?.commands ?? []
    const isFree = (/** @type {{name: string}} */ { name }) =>
      !declared.some((each) => each.name === name)
    return [...declared, ...RESERVED.filter(isFree)]
  }

  /** A restarted sidecar usually declares the same again, and then nothing changes. */
  declare(/** @type {Manifest} */ manifest) {
    if (JSON.stringify(manifest) === JSON.stringify(this.manifest)) return
    this.manifest = manifest
    this.#register()
  }

  #register() {
    for (const dispose of this.#disposers.splice(0)) dispose()
    this.refused = {}
    const { routes = [], tools = [] } = this.manifest ?? {}
    const ctx = this.#ctx
    for (const each of this.commands) this.#add(ctx.commands, this.#command(each))
    for (const each of tools) this.#add(ctx.tools, this.#tool(each))
    const fetches = ctx.get('connection')?.fetch
    for (const each of fetches ? routes : []) this.#add(fetches, this.#route(each))
  }

  /** Runs a command line whose session no longer exists, if its command asked for that. */
  async runWithoutSession(/** @type {string} */ sessionId, /** @type {string} */ line) {
    const [head = '', name] = /^\/(\S+)/.exec(line) ?? []
    const command = this.commands.find((each) => each.name === name)
    if (!command?.outlivesSession) return
    const result = await this.#run(command, sessionId, line.slice(head.length))
    return { commandId: `cmd-${randomUUID()}`, result }
  }

  /** @param {any} registry @param {any} definition */
  #add(registry, definition) {
    try {
      this.#disposers.push(registry.register(definition))
    } catch (error) {
      // A name that the host already uses must not cost the other plugins theirs.
      this.refused[definition.name ?? definition.path] = `${error}`
    }
  }

  /**
   * Not cancelled with the request: a caller that hangs up must not leave work half done.
   * @param {Manifest['commands'][number]} command
   * @param {string} sessionId @param {string} input
   */
  #run({ name, maxInput }, sessionId, input) {
    return this.#sidecar
      .call('command/run', { name, sessionId, input: input.slice(0, maxInput) })
      .catch((error) => ({ kind: 'error', text: unanswered(error) }))
  }

  /** @param {Manifest['commands'][number]} command */
  #command(command) {
    const { name, description, hint, internal } = command
    return {
      name,
      description,
      input: hint ? { hint } : undefined,
      recordInput: !internal,
      handler: (/** @type {any} */ { agent, rawInput }) => this.#run(command, agent.id, rawInput),
    }
  }

  /** @param {Manifest['routes'][number]} route */
  #route({ name, maxInput, streams }) {
    return {
      path: name,
      methods: METHODS,
      requestBody: 'buffered',
      fetch: async (/** @type {Request} */ request) => {
        const input = (await request.text()).slice(0, maxInput)
        const params = { name, sessionId: null, input, method: request.method }
        if (streams) return this.#stream(params, request.signal)
        return asResponse(await this.#runRoute(params))
      },
    }
  }

  /** @param {object} params @param {AbortSignal} [signal] */
  #runRoute(params, signal) {
    return this.#sidecar.call('route/run', params, signal).catch((error) => ({
      status: 503,
      body: JSON.stringify({ ok: false, error: unanswered(error) }),
    }))
  }

  /**
   * Answers with each line that the handler sends, and then with its result or its refusal.
   * @param {object} params @param {AbortSignal} hungUp cancels the handler
   * @returns {Promise<Response>}
   */
  #stream(params, hungUp) {
    const stream = randomUUID()
    const body = new PassThrough()
    const headers = { ...JSON_HEADERS, ...STREAM_HEADERS }
    return new Promise((respond) => {
      const lines = new Response(/** @type {any} */ (Readable.toWeb(body)), { headers })
      this.#streams.set(stream, (line) => {
        respond(lines)
        body.write(`${line}\n`)
      })
      this.#runRoute({ ...params, stream }, hungUp).then((reply) => {
        this.#streams.delete(stream)
        body.end(`${reply.body}\n`)
        respond(reply.status === 200 ? lines : asResponse(reply))
      })
    })
  }

  /** @param {Manifest['tools'][number]} tool */
  #tool(tool) {
    return {
      ...tool,
      output: {
        schema: { type: 'string' },
        render: (/** @type {unknown} */ _, /** @type {string} */ text) => [{ type: 'text', text }],
      },
      execute: async (/** @type {unknown} */ args, /** @type {any} */ { agent, signal }) => {
        const params = {
          name: tool.name,
          sessionId: agent?.id ?? null,
          input: JSON.stringify(args),
        }
        const { kind, text } = await this.#sidecar.call('tool/run', params, signal)
        if (kind === 'error') throw new Error(text)
        return text
      },
    }
  }
}
