// How long the host waits for Python before it goes on, or gives up.

import { LinkClosed } from './link.js'

const ORDINARY_MS = 200
const VITAL_MS = 20_000

/** Counts only our own time: it pauses while the host's listeners run. */
export class Deadline {
  #controller = new AbortController()
  signal
  #left
  #since = 0
  /** @type {NodeJS.Timeout | undefined} */
  #timer

  /** @param {boolean} vital @param {AbortSignal} [stopped] the turn's, which ends the wait too */
  constructor(vital, stopped) {
    this.vital = vital
    this.signal = AbortSignal.any([this.#controller.signal, ...(stopped ? [stopped] : [])])
    this.#left = vital ? VITAL_MS : ORDINARY_MS
    this.resume()
  }

  resume() {
    this.#since = performance.now()
    const expire = () => this.#controller.abort(new Error('the sidecar did not answer in time'))
    // If it is the host that was busy, the answer is already in the pipe: read that first.
    this.#timer = setTimeout(() => setImmediate(expire), Math.max(this.#left, 0)).unref()
  }

  pause() {
    clearTimeout(this.#timer)
    this.#left -= performance.now() - this.#since
  }
}

/**
 * Asks about a session's work in progress. For a vital session this waits out a restart and
 * asks again, then throws. For any other it gives `undefined` rather than delay or fail a turn.
 *
 * @param {import('./sidecar.js').Sidecar} sidecar
 * @param {string} method
 * @param {object} params
 * @param {Deadline} deadline
 */
export async function consult(sidecar, method, params, deadline) {
  const ask = () => sidecar.call(method, params, deadline.signal)
  try {
    if (!deadline.vital) return sidecar.responsive ? await ask().catch(() => undefined) : undefined
    return await ask().catch((error) => {
      if (error instanceof LinkClosed) return ask()
      throw error
    })
  } catch (/** @type {any} */ cause) {
    throw new Error(`aux-chat could not prepare this step: ${cause.message}`, { cause })
  } finally {
    deadline.pause()
  }
}
