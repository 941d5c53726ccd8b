// This page's hold on one side chat. It outlives the tab's body, which DSH unmounts freely.

import { post } from '../commands.js'
import { composerOf, hasDraft } from '../drafts.js'
import { attachedFiles, attachFiles } from '../internals.js'
import { newId, sleep, store, until } from '../kit.js'
import { forget, remember } from './stored-drafts.js'
import { viewOf } from './view.js'

/** While a host starts, it answers before its plugins are there. */
const RETRY_MS = [300, 1_000, 2_500]

/**
 * @typedef {{phase: 'connecting' | 'ready' | 'kept' | 'ended'} | {phase: 'failed', error: string}} State
 */

export class Chat {
  state = store(/** @type {State} */ ({ phase: 'connecting' }))
  /** Whether its composer may take the focus when it is next drawn. */
  wantsFocus = false
  /** @type {any} held until the chat has gone: releasing it would drop unsent attachments */
  reference
  /** Once DSH has closed a session, the page's copy of it is dead until all holders let go. */
  letGo = Promise.resolve()
  /** @type {File[]} those attachments, while DSH has the session closed */
  #files = []
  #isKeeping = false
  #keepId = newId()
  /** @type {Promise<void> | undefined} */
  #connecting
  #ctx

  /** @param {import('../types.js').Context} ctx @param {import('../types.js').ChatId} id */
  constructor(ctx, id) {
    this.#ctx = ctx
    this.id = id
  }

  get composer() {
    return composerOf(this.#ctx, this.id.auxId)
  }

  get isOver() {
    return ['kept', 'ended'].includes(this.state.get().phase)
  }

  /** For a chat that has just been opened. */
  connect() {
    return this.#once(() => this.#connect())
  }

  reclaim() {
    return this.#once(() => this.#reclaim())
  }

  async keep() {
    const { auxId } = this.id
    this.#isKeeping = true
    try {
      return await post('aux/keep', {
        sessionId: auxId,
        operationId: this.#keepId,
      })
    } catch (error) {
      this.#isKeeping = false
      throw error
    }
  }

  /** Follows the chat's row in DSH's list. The row goes for a moment while a chat is kept. */
  notice(/** @type {any} */ row) {
    const view = viewOf(row)
    if (this.state.get().phase === 'kept') return
    this.#isKeeping ||= view?.keeping ?? false
    if (this.#isKeeping && view && !view.keeping && !view.kept && !this.reference) {
      this.#isKeeping = false // The Keep has failed, after DSH had closed the session for it.
      this.reclaim()
    }
    if (view?.kept) {
      forget(this.id.auxId, { withDraft: false })
      this.state.set({ phase: 'kept' })
      if (this.#files.length) this.#retain()
    } else if (!row && this.reference) {
      this.#files = attachedFiles(this.#ctx, this.composer)
      this.state.set({ phase: 'connecting' })
      this.release()
      const holders = this.#ctx.sessions.retainInfo(this.id.auxId)
      this.letGo = until(holders, ({ referenceCount }) => referenceCount === 0)
      if (!this.#isKeeping) this.reclaim()
    }
  }

  release() {
    this.reference?.release()
    this.reference = undefined
  }

  #once(/** @type {() => Promise<void>} */ connect) {
    this.#connecting ??= connect().finally(() => {
      this.#connecting = undefined
    })
    return this.#connecting
  }

  async #connect() {
    const { auxId } = this.id
    remember(auxId)
    const isNew = !this.reference
    await this.#retain()
    this.state.set({ phase: 'ready' })
    if (!isNew) return
    // Python replaces a chat, and lets a restart sweep it, only until something is typed in it.
    const { composer } = this
    until(composer.state, () => hasDraft(composer))
      .then(() => post('aux/update', { sessionId: auxId, typed: true }))
      .catch(() => {})
  }

  async #retain() {
    const { sessions } = this.#ctx
    const { auxId } = this.id
    await this.letGo
    await until(sessions.list, (list) => list.byId[auxId])
    this.reference ??= sessions.retain(auxId, { source: 'auxChat' })
    await this.reference.ready
    if (this.#files.length) attachFiles(this.#ctx, this.composer, auxId, this.#files.splice(0))
  }

  async #reclaim() {
    if (this.state.get().phase === 'failed') this.state.set({ phase: 'connecting' })
    const { parentId, auxId } = this.id
    const payload = { sessionId: auxId, mirrorOf: parentId, mode: 'reclaim' }
    for (const wait of [...RETRY_MS, 0]) {
      if (this.isOver) return
      try {
        if (!this.#isKeeping) await post('aux/init', payload)
        return await this.#connect()
      } catch (/** @type {any} */ error) {
        if (this.isOver) return
        if (error.code === 'session-not-created') return this.#end()
        if (error.code || !wait) return this.state.set({ phase: 'failed', error: error.message })
        await sleep(wait)
      }
    }
  }

  #end() {
    this.state.set({ phase: 'ended' })
    this.release()
  }
}
