// Opens, keeps and closes side chats and their tabs, as Python says.

import { post } from '../commands.js'
import { addToDraft, asQuote, composerOf } from '../drafts.js'
import { composerField } from '../internals.js'
import { shownSession, store } from '../kit.js'
import { t } from '../locale.js'
import { notify, reportFailure } from '../notices.js'
import { addressOf, KIND, parseAddress } from './address.js'
import { Chat } from './chat.js'
import { trackSelection } from './selection.js'
import { viewOf } from './view.js'

/** @typedef {import('../types.js').ChatId} ChatId */

export class Chats {
  /** How many opens and closes are waiting for their answer. */
  pending = store(0)
  /** @type {Map<string, Chat>} */
  #held = new Map()
  /** @type {Set<string>} the chats whose tab is being closed by us, not by the user */
  #quiet = new Set()
  #takeSelection
  #ctx

  /** @param {import('../types.js').Context} ctx */
  constructor(ctx) {
    this.#ctx = ctx
    this.#takeSelection = trackSelection(ctx)
    ctx.effect(() =>
      ctx.sidebarRight.registerCloseHandler(
        KIND,
        (/** @type {string} */ sessionId, /** @type {any} */ tab) =>
          this.#onClose(sessionId, this.get(parseAddress(tab.contentId))),
      ),
    )
    ctx.effect(() =>
      ctx.sessions.list.subscribe(() => {
        for (const [auxId, chat] of this.#held) chat.notice(this.#row(auxId))
      }),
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
    chat.notice(this.#row(id.auxId))
    return chat
  }

  /** Opens a side chat on a session, beside the one that is on screen. */
  open(/** @type {string} */ sessionId, question = '') {
    const [beside, selected] = [shownSession(this.#ctx), this.#takeSelection()]
    const text = (selected && asQuote(selected)) + question
    return this.#counted(async () => {
      const opened = await post('aux/open', { sessionId, typed: text !== '' })
      const chat = this.get({ parentId: opened.parentId, auxId: opened.sessionId })
      await chat.connect()
      this.show(chat.id, beside)
      const { session } = chat.reference.binding
      const sent = question && (await session.prompt([{ type: 'text', text }], 'queue')).ok
      if (text && !sent) addToDraft(chat.composer, text)
      this.#closeTabs(
        ({ auxId }) => opened.replaced.includes(auxId) || this.#held.get(auxId)?.isOver,
      )
    })
  }

  /** Shows a chat's tab, with the focus in its composer. */
  show(/** @type {ChatId} */ id, beside = shownSession(this.#ctx)) {
    this.get(id).wantsFocus = true
    this.#ctx.sidebarRight.openResourceIn(beside, addressOf(id))
  }

  /** @param {Chat} chat */
  async keep(chat) {
    const { auxId } = chat.id
    const { waiting } = await chat.keep()
    // One that is still at work keeps its tab, so that the user can read on.
    if (waiting || !this.#closeTabs((id) => id.auxId === auxId)) return
    this.#focusMain()
    notify(t('kept'), { label: t('openKept'), run: () => this.goTo(auxId) })
  }

  async goTo(/** @type {string} */ sessionId) {
    await this.#held.get(sessionId)?.letGo
    this.#ctx.uiWorkspace.openSession(sessionId)
  }

  /** Adds text to the main draft, and leaves the user looking at it, or knowing where it is. */
  bringBack(/** @type {string} */ auxId, /** @type {string} */ text) {
    const sessionId = `${shownSession(this.#ctx)}`
    addToDraft(composerOf(this.#ctx, sessionId), text)
    const field = composerField(sessionId)
    if (!field) {
      composerOf(this.#ctx, auxId).focus()
      return notify(t('broughtBack'))
    }
    const { x, y, width, height } = field.getBoundingClientRect()
    const isCovered = !field.contains(document.elementFromPoint(x + width / 2, y + height / 2))
    if (isCovered) this.#ctx.sidebarRight.toggleExpanded()
    this.#focusMain()
  }

  async undoClose(/** @type {ChatId} */ id, beside = shownSession(this.#ctx)) {
    await this.#counted(async () => {
      await post('aux/reopen', { sessionId: id.auxId })
      this.show(id, beside)
    })
  }

  /** @param {string} beside @param {Chat} chat */
  #onClose(beside, chat) {
    const { auxId } = chat.id
    if (this.#quiet.has(auxId)) return
    this.#focusMain()
    const view = viewOf(this.#row(auxId))
    if (chat.isOver || view?.keeping || view?.closing) return
    const undo = { label: t('undo'), run: () => reportFailure(this.undoClose(chat.id, beside)) }
    this.#counted(() => post('aux/close', { sessionId: auxId })).then(
      ({ undoMs }) => notify(t('closed'), undo, undoMs),
      ({ code, message }) =>
        code === 'not-registered' || notify(t('notDeleted', { text: message })),
    )
  }

  /** @param {(id: ChatId) => unknown} isWanted @returns {number} how many it closed */
  #closeTabs(isWanted) {
    const { sidebarRight } = this.#ctx
    /** @type {any[]} */
    const tabs = sidebarRight.openTabs.getSnapshot()
    const wanted = tabs.filter((tab) => tab.kind === KIND && isWanted(parseAddress(tab.contentId)))
    for (const { sessionId, tabId, contentId } of wanted) {
      const { auxId } = parseAddress(contentId)
      this.#quiet.add(auxId)
      sidebarRight.closeIn(sessionId, tabId)
      this.#quiet.delete(auxId)
    }
    return wanted.length
  }

  /** Waits for DSH to move the focus first, as it does when a tab or the sidebar closes. */
  #focusMain() {
    const focus = () => composerOf(this.#ctx, `${shownSession(this.#ctx)}`).focus()
    requestAnimationFrame(() => requestAnimationFrame(focus))
  }

  /** @template T @param {() => Promise<T>} work */
  async #counted(work) {
    this.pending.set(this.pending.get() + 1)
    try {
      return await work()
    } finally {
      this.pending.set(this.pending.get() - 1)
    }
  }

  #row(/** @type {string} */ sessionId) {
    return this.#ctx.sessions.list.getSnapshot().byId[sessionId]
  }
}
