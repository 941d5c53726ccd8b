// The tab: one line about what the chat inherited, above DSH's own transcript and composer.

import { Button } from '../button.js'
import { post } from '../commands.js'
import { addToDraft, asQuote, selectionIn } from '../drafts.js'
import { say } from '../failures.js'
import { answerText } from '../internals.js'
import { fill, h, React, shownSession } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { KIND, PREFIX, parseAddress } from './address.js'
import { describeInheritance, describeLag, labelOf, viewOf } from './view.js'

/**
 * @typedef {import('../types.js').Props} Props
 * @typedef {import('./chat.js').Chat} Chat
 * @typedef {import('./chats.js').Chats} Chats
 */

const CONVERSATION = 'aux-chat.conversation'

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
    return h(Panel, { ...props, key: id.auxId, ctx, chats, id })
  })
  fill(ctx, CONVERSATION, {}, Conversation)
  fill(ctx, 'conversation.chat.assistant-actions', { id: KIND, locale: NAMESPACE }, (props) => {
    const view = props.useSessions((/** @type {any} */ list) => viewOf(list.byId[props.sessionId]))
    return view && !view.kept ? h(BringBack, { ...props, chats }) : null
  })
}

function Title(/** @type {Props} */ { useTabInfo, useSessions, useSessionStatus }) {
  const { auxId } = parseAddress(useTabInfo().tab.contentId)
  return labelOf(
    useSessions((/** @type {any} */ list) => viewOf(list.byId[auxId])?.question ?? ''),
    useSessionStatus((/** @type {any} */ all) => !!all.get(auxId)?.pendingInteraction),
  )
}

function Panel(/** @type {Props} */ props) {
  /** @type {{chats: Chats, id: import('../types.js').ChatId}} */
  const { chats, id } = props
  /** @type {[Chat]} */
  const [chat] = React.useState(() => chats.get(id))
  const state = chat.state.use()
  const row = props.useSessions((/** @type {any} */ list) => list.byId[id.auxId])
  const view = viewOf(row)
  React.useEffect(() => {
    if (chat.state.get().phase === 'connecting') chat.reclaim()
  }, [])

  let body = notice(t('connecting'))
  if (state.phase === 'kept' || (state.phase === 'ended' && row && !view)) {
    body = notice(t('kept'), t('openKept'), () => chats.goTo(id.auxId))
  } else if (state.phase === 'failed') {
    body = notice(state.error, t('retry'), () => chat.reclaim())
  } else if (state.phase === 'ended') {
    body = notice(t('ended'), t('startNew'), () => chats.open(id.parentId))
  } else if (view?.closing) {
    body = notice(t('closed'), t('undo'), () => chats.undoClose(id))
  } else if (state.phase === 'ready') {
    body = h(React.Fragment, null, h(Bar, { ...props, chat, row }), h(Hosted, { ...props, chat }))
  }
  return h('section', { className: 'aux-chat-panel', 'aria-label': t('sideChat') }, body)
}

/** @param {string} text @param {string} [label] @param {() => unknown} [run] */
function notice(text, label, run) {
  const props = { className: 'aux-chat-notice', role: 'status' }
  return h('div', props, text, label && h(Button, { label, run }))
}

function Bar(/** @type {Props} */ { ctx, chats, chat, row, useSessions }) {
  const view = viewOf(row)
  const parent = useSessions((/** @type {any} */ list) => list.byId[chat.id.parentId])
  const selected = React.useSyncExternalStore(onSelectionChange, () =>
    selectionIn(shownSession(ctx)),
  )
  const quote = () => {
    addToDraft(chat.composer, asQuote(selected))
    chat.composer.focus()
  }
  const pin = {
    label: t(view?.follows ? 'pin' : 'unpin'),
    hint: t(view?.follows ? 'pinHint' : 'unpinHint'),
    disabled: !view || view.keeping || view.steps === null,
    run: () => post('aux/update', { sessionId: chat.id.auxId, follow: !view?.follows }),
  }
  const keep = {
    label: t('keep'),
    hint: t('keepHint'),
    disabled: !row?.projectionValues?.turnOutline?.length || view?.keeping,
    run: () => chats.keep(chat),
  }
  return h(
    'div',
    { className: 'aux-chat-bar' },
    h(
      'div',
      { className: 'aux-chat-status', role: 'status' },
      view && h('div', null, describeInheritance(view)),
      view && h('div', null, describeLag(view, parent)),
      view?.warnings.map((text) =>
        h('div', { key: text, className: 'aux-chat-warning' }, say(text)),
      ),
    ),
    h(Button, { label: t('quote'), hint: t('quoteHint'), disabled: !selected, run: quote }),
    h(Button, pin),
    h(Button, keep),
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
function BringBack(/** @type {Props} */ { chats, sessionId, messageId, useChat }) {
  const answer = useChat((/** @type {unknown} */ chat) => answerText(chat, messageId))
  const run = () => chats.bringBack(sessionId, selectionIn(sessionId) || answer)
  return h(Button, { label: t('bringBack'), hint: t('bringBackHint'), run })
}
