// This page's hold on one side chat. It outlives the tab's body, which DSH unmounts freely.

import { command } from '../commands.js'
import { composerOf, hasDraft } from '../drafts.js'
import { sleep, store } from '../kit.js'

/** While a host starts, it answers before its plugins are there. */
const RETRY_MS = [300, 1_000, 2_500]

/**
 * @typedef {{phase: 'connecting' | 'ready' | 'ended'} | {phase: 'failed', error: string}} State
 */

/**
 * @param {import('../types.js').Context} ctx
 * @param {import('../types.js').ChatId} id
 * @param {'create' | 'reclaim'} mode
 * @returns {Promise<string>} the host's generation
 */
export async function init(ctx, { parentId, auxId }, mode) {
  const payload = { sessionId: auxId, mirrorOf: parentId, mode }
  return (await command(ctx, auxId, 'aux-init', payload)).info.hostGeneration
}

export class Chat {
  state = store(/** @type {State} */ ({ phase: 'connecting' }))
  /** Whether its composer may take the focus when it is next drawn. */
  wantsFocus = false
  /** @type {string | undefined} */
  generation
  /** @type {any} held until the real close: releasing it would drop unsent attachments */
  reference
  /** @type {Promise<void> | undefined} */
  #reclaiming
  #ctx

  /** @param {import('../types.js').Context} ctx @param {import('../types.js').ChatId} id */
  constructor(ctx, id) {
    this.#ctx = ctx
    this.id = id
  }

  get composer() {
    return composerOf(this.#ctx, this.id.auxId)
  }

  /** Nothing has been asked or typed in it. */
  get unused() {
    if (this.state.get().phase !== 'ready') return false
    return this.reference.binding.session.getSnapshot().blank && !hasDraft(this.composer)
  }

  /** @param {'create' | 'reclaim'} mode */
  async connect(mode) {
    this.generation = await init(this.#ctx, this.id, mode)
    this.reference ??= this.#ctx.sessions.retain(this.id.auxId, { source: 'auxChat' })
    await this.reference.ready
    this.state.set({ phase: 'ready' })
  }

  reclaim() {
    this.#reclaiming ??= this.#reclaim().finally(() => {
      this.#reclaiming = undefined
    })
    return this.#reclaiming
  }

  release() {
    this.state.set({ phase: 'ended' })
    this.reference?.release()
    this.reference = undefined
  }

  async #reclaim() {
    if (this.state.get().phase === 'failed') this.state.set({ phase: 'connecting' })
    for (const wait of [...RETRY_MS, 0]) {
      if (this.state.get().phase === 'ended') return
      try {
        return await this.connect('reclaim')
      } catch (/** @type {any} */ error) {
        if (error.code === 'session-not-created') return this.release()
        if (error.code || !wait) return this.state.set({ phase: 'failed', error: error.message })
        await sleep(wait)
      }
    }
  }
}
