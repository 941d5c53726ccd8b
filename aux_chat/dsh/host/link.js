// JSON-RPC 2.0 in both directions, one frame a line.

const METHOD_FAILED = -32000
const MAX_FRAME_CHARS = 64 * 2 ** 20

/** Half of a surrogate pair would make Python reject the whole frame, and lose its id. */
function encode(/** @type {object} */ frame) {
  const line = JSON.stringify(frame)
  if (line.length > MAX_FRAME_CHARS) throw new RangeError('a frame is over 64 Mi characters')
  if (!line.includes('\\ud')) return line
  return JSON.stringify(frame, (_, value) =>
    typeof value === 'string' ? value.toWellFormed() : value,
  )
}

export class LinkClosed extends Error {}

export class Link {
  /** @type {Map<number, PromiseWithResolvers<any>>} */
  #pending = new Map()
  #lastId = 0
  closed = false
  #output
  /** @type {import('./types.js').Methods} */
  methods = {}

  /**
   * @param {import('node:stream').Readable} input
   * @param {import('node:stream').Writable} output
   */
  constructor(input, output) {
    this.#output = output
    output.on('error', () => this.close())
    // Not readline, which also breaks lines at U+2028.
    let partial = ''
    input.setEncoding('utf8').on('data', (/** @type {string} */ chunk) => {
      const lines = chunk.split('\n')
      lines[0] = partial + lines[0]
      partial = lines.pop() ?? ''
      for (const line of lines) this.#receive(line)
    })
  }

  /**
   * @param {string} method
   * @param {object} params
   * @param {AbortSignal} [signal] stops the wait, and cancels the work in Python
   */
  async call(method, params, signal) {
    signal?.throwIfAborted()
    if (this.closed) throw new LinkClosed('the sidecar has stopped')
    const id = ++this.#lastId
    const reply = Promise.withResolvers()
    const cancel = () => {
      this.notify('$/cancel', { id })
      reply.reject(signal?.reason)
    }
    this.#pending.set(id, reply)
    signal?.addEventListener('abort', cancel)
    try {
      this.#send({ id, method, params })
      return /** @type {any} */ (await reply.promise)
    } finally {
      this.#pending.delete(id)
      signal?.removeEventListener('abort', cancel)
    }
  }

  /** @param {string} method @param {object} params */
  notify(method, params) {
    this.#send({ method, params })
  }

  /** Fails every open call. The sidecar sees the end of its input, and exits. */
  close() {
    this.closed = true
    this.#output.end()
    for (const { reject } of this.#pending.values()) {
      reject(new LinkClosed('the sidecar stopped before it answered'))
    }
  }

  /** @param {object} frame */
  #send(frame) {
    if (!this.closed) this.#output.write(`${encode({ jsonrpc: '2.0', ...frame })}\n`)
  }

  /** @param {string} line */
  #receive(line) {
    if (this.closed) return
    let frame
    try {
      frame = JSON.parse(line)
    } catch {
      console.error(`aux-chat: the sidecar wrote ${line.length} characters that are no frame`)
      return
    }
    if (frame.method !== undefined) this.#serve(frame)
    else if (frame.error) this.#pending.get(frame.id)?.reject(new Error(frame.error.message))
    else this.#pending.get(frame.id)?.resolve(frame.result)
  }

  /** @param {{id: number, method: string, params: unknown}} request */
  async #serve({ id, method, params }) {
    try {
      const result = (await this.methods[method](params)) ?? null
      if (id !== undefined) this.#send({ id, result })
    } catch (/** @type {any} */ error) {
      const data = typeof error?.code === 'string' ? error.code : (error?.name ?? null)
      this.#send({
        id,
        error: { code: METHOD_FAILED, message: `${error?.message ?? error}`, data },
      })
    }
  }
}
