// Keeps one Python process running: starts it, restarts it with back-off, and ends it if it hangs.

import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { Link } from './link.js'

const FIRST_BACKOFF_MS = 50
const LONGEST_BACKOFF_MS = 5_000
const HEALTHY_UPTIME_MS = 3_000
const START_WAIT_MS = 10_000
const PROBE_AFTER_MS = 1_000
const HUNG_AFTER_MS = 5_000
const EXIT_GRACE_MS = 3_000

/**
 * @typedef {object} HostSide
 * @property {import('./types.js').Methods} methods what Python may call
 * @property {(link: Link) => Promise<void>} greet initialises each new process
 */

/** Outlives a plugin reload, so that two sidecars never work on the same state at once. */
let lastExit = Promise.resolve()

export class Sidecar {
  /** @type {Link | undefined} set while the sidecar is initialised and running */
  #link
  /** @type {PromiseWithResolvers<void>} */
  #up = Promise.withResolvers()
  #stopped = new AbortController()
  #probing = false
  #trouble = 'it is still starting'
  /** @type {PromiseWithResolvers<HostSide>} */
  #host = Promise.withResolvers()
  #kill = () => {}
  #dismiss = () => {}

  /** @param {string} python the interpreter that has the package installed */
  constructor(python) {
    this.#supervise(() => this.#runOnce(python))
  }

  /**
   * The process waits for this before it loads any plugin.
   * @param {HostSide} host
   * @returns {() => void} detaches again; a fresh process then waits for the next host side
   */
  attach(host) {
    this.#host.resolve(host)
    return () => {
      this.#host = Promise.withResolvers()
      this.#dismiss()
    }
  }

  stop() {
    this.#stopped.abort()
    this.#dismiss()
  }

  /** Whether a caller that must not wait can expect an answer. */
  get responsive() {
    return this.#link !== undefined && !this.#probing
  }

  /** Waits for a sidecar that is starting or restarting. */
  async ready() {
    if (!this.#link) {
      const options = { ref: false, signal: this.#stopped.signal }
      await Promise.race([this.#up.promise, sleep(START_WAIT_MS, null, options).catch(() => {})])
    }
    if (!this.#link) throw new Error(`the sidecar is not running: ${this.#trouble}`)
    return this.#link
  }

  /** @param {string} method @param {object} params @param {AbortSignal} [signal] */
  async call(method, params, signal) {
    const link = await this.ready()
    return this.#watched(link, link.call(method, params, signal), signal)
  }

  /** Dropped while the sidecar is down: plugins catch up in their `start` hook. */
  notify(/** @type {string} */ method, /** @type {object} */ params) {
    this.#link?.notify(method, params)
  }

  /** @param {Link} link @param {Promise<any>} work @param {AbortSignal} [signal] */
  async #watched(link, work, signal) {
    const watchdog = setInterval(() => this.#probe(link), PROBE_AFTER_MS)
    try {
      return await work
    } finally {
      clearInterval(watchdog)
      if (signal?.aborted) this.#probe(link)
    }
  }

  /** Slow work still answers a ping. A blocked process does not. */
  async #probe(/** @type {Link} */ link) {
    if (this.#probing) return
    this.#probing = true
    const verdict = setTimeout(this.#kill, HUNG_AFTER_MS)
    await link.call('ping', {}).catch(() => {})
    clearTimeout(verdict)
    this.#probing = false
  }

  /** @param {() => Promise<void>} run */
  async #supervise(run) {
    const { signal } = this.#stopped
    let backoff = FIRST_BACKOFF_MS
    await lastExit
    while (!signal.aborted) {
      const began = Date.now()
      lastExit = run()
      await lastExit
      if (signal.aborted) return
      if (Date.now() - began > HEALTHY_UPTIME_MS) backoff = FIRST_BACKOFF_MS
      console.error(`aux-chat: the sidecar stopped (${this.#trouble}); restarting in ${backoff} ms`)
      await sleep(backoff, null, { ref: false })
      backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS)
    }
  }

  /** @param {string} python */
  async #runOnce(python) {
    // -P keeps the user's working directory off the import path. The host's paths are UTF-8 in any locale.
    const child = spawn(python, ['-P', '-X', 'utf8', '-m', 'aux_chat.cli.sidecar'], {
      stdio: ['pipe', 'pipe', 'inherit'],
      windowsHide: true,
    })
    const link = new Link(child.stdout, child.stdin)
    this.#kill = () => child.kill('SIGKILL')
    this.#dismiss = () => {
      link.close()
      setTimeout(this.#kill, EXIT_GRACE_MS).unref()
    }
    this.#initialise(link)
    this.#trouble = await new Promise((resolve) => {
      child.on('error', (error) => resolve(error.message))
      child.on('exit', (code, signal) => resolve(signal ?? `exit code ${code}`))
    })
    if (this.#link) this.#up = Promise.withResolvers()
    this.#link = undefined
    link.close()
  }

  /** @param {Link} link */
  async #initialise(link) {
    const { methods, greet } = await this.#host.promise
    link.methods = methods
    try {
      // However long Python takes to start; from then on, it is plugins that run.
      await link.call('ping', {})
      await this.#watched(link, greet(link))
      this.#link = link
      this.#up.resolve()
    } catch (error) {
      if (link.closed) return
      console.error(`aux-chat: the sidecar could not start: ${error}`)
      this.#dismiss()
    }
  }
}
