// The tab: one line about what the chat inherited, above DSH's own transcript and composer.

import { Button } from '../button.js'
import { addToDraft, asQuote, composerOf, selectionIn } from '../drafts.js'
import { answerText } from '../internals.js'
import { fill, h, React } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { KIND, PREFIX, parseAddress } from './address.js'
import { describeInheritance, viewOf } from './view.js'

/**
 * @typedef {import('../types.js').Props} Props
 * @typedef {import('./chat.js').Chat} Chat
 * @typedef {import('./chats.js').Chats} Chats
 */

const CONVERSATION = 'aux-chat.conversation'
const TITLE_CHARS = 24

/** @param {import('../types.js').Context} ctx @param {Chats} chats */
export function addPanel(ctx, chats) {
  const patterns = [`${PREFIX}**`]
  const type = { id: KIND, kind: KIND, patterns, priority: 'extension', title: () => t('sideChat') }
  ctx.effect(() => ctx.sidebarRightTabs.register(type))

  const tab = { key: KIND, locale: NAMESPACE }
  const children = { [CONVERSATION]: { kind: 'single', scope: 'session' } }
  fill(ctx, 'sidebar.right.pane.tab.title', tab, Title)
  fill(ctx, 'sidebar.right.pane.tab', { ...tab, children }, (props) => {
    const id = parseAddress(props.useTabInfo().tab.contentId)
    return h(Panel, { ...props, key: id.auxId, chats, id })
  })
  fill(ctx, CONVERSATION, {}, Conversation)
  fill(ctx, 'conversation.chat.assistant-actions', { id: KIND, locale: NAMESPACE }, (props) => {
    const view = props.useSessions((/** @type {any} */ list) => viewOf(list.byId[props.sessionId]))
    return view && !view.kept ? h(BringBack, { ...props, ctx, parentId: view.parentId }) : null
  })
}

/** The first question tells several tabs apart. */
function Title(/** @type {Props} */ { useTabInfo, useSessions }) {
  const { auxId } = parseAddress(useTabInfo().tab.contentId)
  /** @type {string} */
  const asked = useSessions(
    (/** @type {any} */ list) => list.byId[auxId]?.projectionValues?.turnOutline?.[0]?.prompt ?? '',
  )
  const letters = [...asked]
  if (letters.length > TITLE_CHARS) return `${letters.slice(0, TITLE_CHARS).join('')}…`
  return asked || t('sideChat')
}

function Panel(/** @type {Props} */ props) {
  /** @type {{chats: Chats, id: import('../types.js').ChatId}} */
  const { chats, id } = props
  /** @type {[Chat]} */
  const [chat] = React.useState(() => chats.get(id))
  const state = chat.state.use()
  const row = props.useSessions((/** @type {any} */ list) => list.byId[id.auxId])
  const view = viewOf(row)
  // A row that has gone means that another window closed the chat, or that it was swept.
  React.useEffect(() => {
    if (!row || view?.kept || chat.state.get().phase === 'connecting') chat.reclaim()
  }, [!row, view?.kept])

  let body = notice(t('connecting'))
  if (view?.kept) body = notice(t('kept'), t('openKept'), () => chats.show(id.auxId))
  else if (state.phase === 'failed') body = notice(state.error, t('retry'), () => chat.reclaim())
  else if (state.phase === 'ended') {
    body = notice(t('ended'), t('startNew'), () => chats.open(id.parentId))
  } else if (state.phase === 'ready') {
    body = h(
      React.Fragment,
      null,
      h(Bar, { chats, chat, view, asked: row?.projectionValues?.turnOutline?.length > 0 }),
      h(Hosted, { ...props, chat }),
    )
  }
  return h('section', { className: 'aux-chat-panel', 'aria-label': t('sideChat') }, body)
}

/** @param {string} text @param {string} [label] @param {() => unknown} [run] */
function notice(text, label, run) {
  const props = { className: 'aux-chat-notice', role: 'status' }
  return h('div', props, text, label && h(Button, { label, run }))
}

/** @param {{chats: Chats, chat: Chat, view?: import('../types.js').AuxView, asked: boolean}} props */
function Bar({ chats, chat, view, asked }) {
  const selected = React.useSyncExternalStore(onSelectionChange, () =>
    selectionIn(chat.id.parentId),
  )
  const quote = () => {
    addToDraft(chat.composer, asQuote(selected))
    chat.composer.focus()
  }
  return h(
    'div',
    { className: 'aux-chat-bar' },
    h(
      'div',
      { className: 'aux-chat-status', role: 'status' },
      view && describeInheritance(view),
      view?.warnings.map((text) => h('div', { key: text, className: 'aux-chat-warning' }, text)),
    ),
    h(Button, { label: t('quote'), hint: t('quoteHint'), disabled: !selected, run: quote }),
    h(Button, {
      label: t('keep'),
      hint: t('keepHint'),
      disabled: !asked,
      run: () => chats.keep(chat),
    }),
  )
}

function onSelectionChange(/** @type {() => void} */ listener) {
  document.addEventListener('selectionchange', listener)
  return () => document.removeEventListener('selectionchange', listener)
}

/** DSH's composer takes the focus whenever it mounts; while it is inert, it cannot. */
function Hosted(/** @type {Props} */ { chat, SessionProvider, renderSlot }) {
  const [inert, setInert] = React.useState(!chat.wantsFocus)
  React.useEffect(() => {
    chat.wantsFocus = false
    let frame = requestAnimationFrame(() => {
      frame = requestAnimationFrame(() => setInert(false))
    })
    return () => cancelAnimationFrame(frame)
  }, [])
  return h(
    'div',
    { className: 'aux-chat-conversation', inert: inert ? '' : undefined },
    h(SessionProvider, { session: chat.reference }, renderSlot(CONVERSATION, {})),
  )
}

function Conversation(/** @type {Props} */ { renderFactorySlot }) {
  const look = { variant: 'embedded', phase: 'active', hero: false }
  return renderFactorySlot('conversation.content', look, { slots: { views: Transcript } })
}

function Transcript(/** @type {Props} */ { renderSlot }) {
  return renderSlot('conversation.session', { view: 'chat' })
}

/** Brings the selected part of the side chat, or else this whole answer. */
function BringBack(/** @type {Props} */ { ctx, parentId, sessionId, messageId, useChat }) {
  const answer = useChat((/** @type {unknown} */ chat) => answerText(chat, messageId))
  const run = () => {
    const main = composerOf(ctx, parentId)
    addToDraft(main, selectionIn(sessionId) || answer)
    main.focus()
  }
  return h(Button, { label: t('bringBack'), hint: t('bringBackHint'), run })
}
