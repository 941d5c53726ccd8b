// Opens, keeps and closes side chats, and their tabs.

import { command } from '../commands.js'
import { addToDraft, asQuote, selectionIn } from '../drafts.js'
import { forgetDraft } from '../internals.js'
import { newId } from '../kit.js'
import { t } from '../locale.js'
import { notify } from '../notices.js'
import { addressOf, KIND, parseAddress } from './address.js'
import { Chat } from './chat.js'
import { Endings } from './endings.js'
import { viewOf } from './view.js'

const UNDO_MS = 10_000

/** @typedef {import('../types.js').ChatId} ChatId */

export class Chats {
  /** @type {Map<string, Chat>} */
  #held = new Map()
  /** @type {Promise<unknown>} one at a time, so that a double click leaves one chat */
  #opening = Promise.resolve()
  #endings
  #ctx

  /** @param {import('../types.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    this.#endings = new Endings(ctx, (id) => this.#drop(id))
    ctx.effect(() =>
      ctx.sidebarRight.registerCloseHandler(
        KIND,
        (/** @type {string} */ _, /** @type {any} */ tab) =>
          this.#onClose(this.get(parseAddress(tab.contentId))),
      ),
    )
    ctx.on('connection/reset', () => {
      for (const chat of this.#held.values()) chat.reclaim()
    })
    ctx.effect(() => () => {
      for (const chat of this.#held.values()) chat.release()
    })
  }

  /** @param {ChatId} id */
  get(id) {
    const chat = this.#held.get(id.auxId) ?? new Chat(this.#ctx, id)
    this.#held.set(id.auxId, chat)
    return chat
  }

  /** Asked from within a side chat, it opens another on the same parent. */
  open(/** @type {string} */ fromId, question = '') {
    const view = viewOf(this.#ctx.sessions.list.getSnapshot().byId[fromId])
    const parentId = view && !view.kept ? view.parentId : fromId
    const selected = selectionIn(parentId)
    const opened = this.#opening.then(() => this.#open(parentId, question, selected))
    this.#opening = opened.catch(() => {})
    return opened
  }

  /** @param {Chat} chat */
  async keep(chat) {
    const { auxId } = chat.id
    await command(this.#ctx, auxId, 'aux-keep', { sessionId: auxId, operationId: newId() })
    this.#closeQuietly(chat)
    notify(t('kept'), { label: t('openKept'), run: () => this.show(auxId) })
  }

  show(/** @type {string} */ sessionId) {
    this.#ctx.uiWorkspace.openSession(sessionId)
  }

  /** @param {string} parentId @param {string} question @param {string} selected */
  async #open(parentId, question, selected) {
    const ctx = this.#ctx
    const before = this.#tabsOf(parentId).map(({ contentId }) => this.get(parseAddress(contentId)))
    const chat = this.get({
      parentId,
      auxId: await ctx.sessions.fork({ sessionId: parentId, atSeq: 0 }),
    })
    await chat.connect('create').catch((error) => {
      // It may have been made although its answer was lost.
      command(ctx, chat.id.auxId, 'aux-end', { sessionId: chat.id.auxId }).catch(() => {})
      this.#drop(chat.id)
      throw error
    })
    chat.wantsFocus = true
    ctx.sidebarRight.openResourceIn(parentId, addressOf(chat.id))
    if (selected) addToDraft(chat.composer, asQuote(selected))
    if (question) await this.#ask(chat, question)

    // The new chat takes the place of empty ones, which know less.
    for (const old of before) {
      if (old.state.get().phase === 'connecting') await old.reclaim()
      const { unused } = old
      if (unused) this.#endings.schedule(old, 0)
      if (unused || old.state.get().phase === 'ended') this.#closeQuietly(old)
    }
  }

  /** @param {Chat} chat @param {string} text */
  async #ask(chat, text) {
    const sent = await chat.reference.binding.session.prompt([{ type: 'text', text }], 'queue')
    if (!sent.ok) addToDraft(chat.composer, text)
  }

  /** @param {Chat} chat */
  #onClose(chat) {
    if (chat.state.get().phase === 'ended') return this.#drop(chat.id)
    const cancel = this.#endings.schedule(chat, UNDO_MS)
    const undo = () => {
      cancel()
      this.#ctx.sidebarRight.openResourceIn(chat.id.parentId, addressOf(chat.id))
    }
    notify(t('closed'), { label: t('undo'), run: undo }, UNDO_MS)
  }

  /** @param {Chat} chat */
  #closeQuietly(chat) {
    chat.release()
    const { parentId } = chat.id
    for (const { tabId, contentId } of this.#tabsOf(parentId)) {
      if (contentId === addressOf(chat.id)) this.#ctx.sidebarRight.closeIn(parentId, tabId)
    }
  }

  /** @param {ChatId} id */
  #drop({ auxId }) {
    this.#held.get(auxId)?.release()
    this.#held.delete(auxId)
    // One that is still listed was kept, or its ending is yet to come.
    if (!this.#ctx.sessions.list.getSnapshot().byId[auxId]) forgetDraft(auxId)
  }

  /** @returns {{tabId: string, contentId: string}[]} */
  #tabsOf(/** @type {string} */ parentId) {
    return this.#ctx.sidebarRight.openTabs
      .getSnapshot()
      .filter((/** @type {any} */ tab) => tab.kind === KIND && tab.sessionId === parentId)
  }
}
