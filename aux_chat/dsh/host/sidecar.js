// Keeps one Python process running: starts it, restarts it with back-off, and ends it if it hangs.

import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { Link } from './link.js'

const FIRST_BACKOFF_MS = 50
const LONGEST_BACKOFF_MS = 5_000
const HEALTHY_UPTIME_MS = 3_000
const START_WAIT_MS = 10_000
const PROBE_AFTER_MS = 1_000
const HUNG_AFTER_MS = 5_000
const EXIT_GRACE_MS = 3_000
const HOPELESS_STARTS = 3
const TAIL_CHARS = 300

/**
 * @typedef {object} HostSide
 * @property {import('./types.js').Methods} methods what Python may call
 * @property {(link: Link) => Promise<void>} greet initialises each new process
 */

/** The sidecar has failed to start several times over. The message has the cause and the fix. */
export class SidecarDown extends Error {}

/** Outlives a plugin reload, so that two sidecars never work on the same state at once. */
let lastExit = Promise.resolve()

export class Sidecar {
  /** @type {Link | undefined} set while the sidecar is initialised and running */
  #link
  /** @type {PromiseWithResolvers<void>} */
  #settled = Promise.withResolvers()
  /** @type {SidecarDown | undefined} */
  #down
  #failedStarts = 0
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
      const timeout = sleep(START_WAIT_MS, null, options).catch(() => {})
      await Promise.race([this.#settled.promise, timeout])
    }
    if (!this.#link) throw this.#down ?? new Error(`the sidecar is not running: ${this.#trouble}`)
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
      if (!this.#down) {
        console.error(
          `aux-chat: the sidecar stopped (${this.#trouble}); restarting in ${backoff} ms`,
        )
      }
      await sleep(backoff, null, { ref: false })
      backoff = Math.min(backoff * 2, LONGEST_BACKOFF_MS)
    }
  }

  /** @param {string} python */
  async #runOnce(python) {
    // -P keeps the user's working directory off the import path. The host's paths are UTF-8 in any locale.
    const child = spawn(python, ['-P', '-X', 'utf8', '-m', 'aux_chat.cli.sidecar'], {
      // Otherwise Windows would take a `git.exe` in the working directory for git.
      env: { ...process.env, NoDefaultCurrentDirectoryInExePath: '1' },
      windowsHide: true,
    })
    let printed = ''
    child.stderr.setEncoding('utf8').on('data', (/** @type {string} */ text) => {
      if (!this.#down) process.stderr.write(text)
      printed = (printed + text).slice(-TAIL_CHARS)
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
    if (this.#link) this.#settled = Promise.withResolvers()
    else this.#noteFailedStart(python, printed)
    this.#link = undefined
    link.close()
  }

  /** From then on callers get the cause at once. It still keeps trying. */
  #noteFailedStart(/** @type {string} */ python, /** @type {string} */ printed) {
    if (++this.#failedStarts < HOPELESS_STARTS) return
    const lastWords = printed.trim().split('\n').at(-1) || this.#trouble
    const cause = existsSync(python)
      ? `the sidecar cannot start: ${lastWords}; run \`aux-chat doctor\``
      : `${python} is gone; install dsh-aux-chat in any Python, and run \`aux-chat install\``
    if (!this.#down) console.error(`aux-chat: ${cause}`)
    this.#down = new SidecarDown(cause)
    this.#settled.resolve()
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
      this.#down = undefined
      this.#failedStarts = 0
      this.#settled.resolve()
    } catch (error) {
      if (link.closed) return
      console.error(`aux-chat: the sidecar could not start: ${error}`)
      this.#dismiss()
    }
  }
}
