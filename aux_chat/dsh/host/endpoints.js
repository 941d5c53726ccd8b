// Registers the commands, routes and tools that Python declares, and passes their calls on.

import { randomUUID } from 'node:crypto'

/** @typedef {import('./types.js').Manifest} Manifest */

/** All of them, so that Python can answer a wrong one with 405 instead of the host's 404. */
const METHODS = ['GET', 'POST', 'PUT', 'PATCH', 'DELETE']
const JSON_HEADERS = {
  'content-type': 'application/json; charset=utf-8',
  'cache-control': 'no-store',
}

export class Endpoints {
  /** @type {Manifest | undefined} */
  manifest
  /** @type {Record<string, string>} why the host would not register an endpoint, by its name */
  refused = {}
  /** @type {(() => void)[]} */
  #disposers = []
  #ctx
  #sidecar

  /**
   * @param {import('./types.js').Context} ctx
   * @param {import('./sidecar.js').Sidecar} sidecar
   */
  constructor(ctx, sidecar) {
    this.#ctx = ctx
    this.#sidecar = sidecar
  }

  /** A restarted sidecar usually declares the same again, and then nothing changes. */
  declare(/** @type {Manifest} */ manifest) {
    if (JSON.stringify(manifest) === JSON.stringify(this.manifest)) return
    for (const dispose of this.#disposers.splice(0)) dispose()
    this.manifest = manifest
    this.refused = {}
    const { commands, connection, tools } = this.#ctx
    for (const each of manifest.commands) this.#add(commands, this.#command(each, manifest))
    for (const each of manifest.routes) this.#add(connection.fetch, this.#route(each, manifest))
    for (const each of manifest.tools) this.#add(tools, this.#tool(each))
  }

  /** Runs a command line whose session no longer exists, if its command asked for that. */
  async runWithoutSession(/** @type {string} */ sessionId, /** @type {string} */ line) {
    const [head = '', name] = /^\/(\S+)/.exec(line) ?? []
    const { manifest } = this
    const command = manifest?.commands.find((each) => each.name === name)
    if (!manifest || !command?.outlivesSession) return
    const result = await this.#run(command, sessionId, line.slice(head.length), manifest)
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
   * @param {string} sessionId @param {string} input @param {Manifest} manifest
   */
  #run({ name, maxInput }, sessionId, input, { unavailable }) {
    return this.#sidecar
      .call('command/run', { name, sessionId, input: input.slice(0, maxInput) })
      .catch((error) => ({ kind: 'error', text: `${unavailable} (${error.message})` }))
  }

  /** @param {Manifest['commands'][number]} command @param {Manifest} manifest */
  #command(command, manifest) {
    const { name, description, hint, internal } = command
    return {
      name,
      description,
      input: hint ? { hint } : undefined,
      recordInput: !internal,
      handler: (/** @type {any} */ { agent, rawInput }) =>
        this.#run(command, agent.id, rawInput, manifest),
    }
  }

  /** @param {Manifest['routes'][number]} route @param {Manifest} manifest */
  #route({ name, maxInput }, { unavailable }) {
    return {
      path: name,
      methods: METHODS,
      requestBody: 'buffered',
      fetch: async (/** @type {Request} */ request) => {
        const input = (await request.text()).slice(0, maxInput)
        const { status, body, headers } = await this.#sidecar
          .call('route/run', { name, sessionId: null, input, method: request.method })
          .catch(() => ({ status: 503, body: JSON.stringify({ ok: false, error: unavailable }) }))
        return new Response(body, { status, headers: { ...JSON_HEADERS, ...headers } })
      },
    }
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
