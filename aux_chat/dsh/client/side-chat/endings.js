// Sees each closed side chat through to its deletion, whatever becomes of the page or the host.

import { command, commandLine } from '../commands.js'
import { executeWhileLeaving, forgetDraft } from '../internals.js'
import { listen, newId, sleep } from '../kit.js'
import { t } from '../locale.js'
import { notify } from '../notices.js'
import { init } from './chat.js'

const STORAGE_PREFIX = 'dsh-aux-chat.ending.'
const FIRST_RETRY_MS = 500
const LONGEST_RETRY_MS = 30_000
const COMPLAIN_AFTER_MS = 4_000
const ALREADY_GONE = ['not-registered', 'session-not-created']

/**
 * @typedef {import('../types.js').ChatId} ChatId
 * @typedef {{id: ChatId, due: number, operationId: string, hostGeneration?: string}} Ending
 */

const keyOf = (/** @type {Ending} */ { id }) => STORAGE_PREFIX + id.auxId

export class Endings {
  /** @type {Set<Ending>} those that this page began */
  #own = new Set()
  #ctx
  #onDue

  /** @param {import('../types.js').Context} ctx @param {(id: ChatId) => void} onDue */
  constructor(ctx, onDue) {
    this.#ctx = ctx
    this.#onDue = onDue
    listen(ctx, 'pagehide', () => {
      // With no generation, as there is no time to learn a new one.
      for (const { id, operationId } of this.#own) {
        executeWhileLeaving(id.auxId, commandLine('aux-end', { sessionId: id.auxId, operationId }))
      }
    })
    // Those of a page that crashed, or was offline when it closed.
    for (const [key, json] of Object.entries(localStorage)) {
      if (key.startsWith(STORAGE_PREFIX)) this.#finishWhenDue(JSON.parse(json))
    }
  }

  /**
   * @param {import('./chat.js').Chat} chat
   * @param {number} delayMs
   * @returns {() => void} cancels it, until it is due
   */
  schedule({ id, generation }, delayMs) {
    const ending = {
      id,
      due: Date.now() + delayMs,
      operationId: newId(),
      hostGeneration: generation,
    }
    this.#own.add(ending)
    localStorage.setItem(keyOf(ending), JSON.stringify(ending))
    this.#finishWhenDue(ending)
    return () => this.#forget(ending)
  }

  /** @param {Ending} ending */
  #forget(ending) {
    this.#own.delete(ending)
    localStorage.removeItem(keyOf(ending))
  }

  /** @param {Ending} ending */
  async #finishWhenDue(ending) {
    await sleep(ending.due - Date.now())
    // It may have been undone, or closed again, here or in another window.
    if (!localStorage.getItem(keyOf(ending))?.includes(ending.operationId)) return
    this.#onDue(ending.id)
    for (let wait = FIRST_RETRY_MS; ; wait = Math.min(2 * wait, LONGEST_RETRY_MS)) {
      try {
        await this.#end(ending)
        forgetDraft(ending.id.auxId)
        break
      } catch (/** @type {any} */ error) {
        if (ALREADY_GONE.includes(error.code)) break
        const vetoed = error.code === 'invalid-request'
        if (vetoed || wait === COMPLAIN_AFTER_MS) notify(t('notDeleted', { text: error.message }))
        if (vetoed) break
        await sleep(wait)
      }
    }
    this.#forget(ending)
  }

  /** @param {Ending} ending */
  async #end({ id, operationId, hostGeneration }) {
    const end = (/** @type {string | undefined} */ hostGeneration) =>
      command(this.#ctx, id.auxId, 'aux-end', { sessionId: id.auxId, operationId, hostGeneration })
    await end(hostGeneration).catch(async (error) => {
      if (error.code !== 'stale-generation') throw error
      await end(await init(this.#ctx, id, 'reclaim'))
    })
  }
}
