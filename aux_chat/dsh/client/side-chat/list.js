// The line above the main composer that leads to each open side chat that is not on screen.

import { Button } from '../button.js'
import { post } from '../commands.js'
import { fill, h, React } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { strip } from '../strip.js'
import { addressOf } from './address.js'
import { forget, rememberedChats } from './stored-drafts.js'
import { labelOf, viewOf } from './view.js'

/**
 * @typedef {import('../types.js').Props} Props
 * @typedef {{sessionId: string, parentId: string, question: string}} Listed
 */

/** @param {import('../types.js').Context} ctx @param {import('./chats.js').Chats} chats */
export function addList(ctx, chats) {
  const options = { id: 'aux-chat-list', order: -20, locale: NAMESPACE }
  fill(ctx, 'conversation.input.dock', options, (props) => {
    const view = props.useSessions((/** @type {any} */ list) => viewOf(list.byId[props.sessionId]))
    return view && !view.kept ? null : h(List, { ...props, key: props.sessionId, ctx, chats })
  })
}

function List(/** @type {Props} */ props) {
  const { ctx, chats, sessionId } = props
  const { openTabs } = ctx.sidebarRight
  /** @type {any[]} */
  const tabs = React.useSyncExternalStore(
    React.useCallback((/** @type {() => void} */ listener) => openTabs.subscribe(listener), []),
    () => openTabs.getSnapshot(),
  )
  const statuses = props.useSessionStatus((/** @type {unknown} */ all) => all)
  const buttons = useListed(props, chats.pending.use() > 0).flatMap(
    ({ sessionId: auxId, parentId, question }) => {
      const isWaiting = !!statuses.get(auxId)?.pendingInteraction
      const address = addressOf({ parentId, auxId })
      const hasTab = tabs.some((tab) => tab.sessionId === sessionId && tab.contentId === address)
      if (hasTab && !(isWaiting && !ctx.sidebarRight.isExpanded())) return []
      const run = () => chats.show({ parentId, auxId })
      return h(Button, { key: auxId, label: labelOf(question, isWaiting), run })
    },
  )
  const className = 'aux-chat-banner-row aux-chat-list'
  return strip(buttons.length > 0 && h('div', { className }, t('openChats'), buttons))
}

/**
 * Asks Python whenever a side chat has come or gone, or a parent may have gone out of reach.
 * @param {Props} props @param {boolean} isChanging
 * @returns {Listed[]}
 */
function useListed({ sessionId, useSessions, useWorkspaces }, isChanging) {
  const chats = useSessions((/** @type {any} */ list) => {
    const rows = Object.values(list.byId).filter(viewOf)
    return JSON.stringify(rows.map((row) => [row.id, viewOf(row)?.question, viewOf(row)?.closing]))
  })
  const archived = useWorkspaces((/** @type {any} */ state) => state.archivedSessionIds)
  const [listed, setListed] = React.useState([])
  React.useEffect(() => {
    if (isChanging) return () => setListed([])
    let isCurrent = true
    post('aux/list', { sessionId, known: rememberedChats() }).then(
      (answer) => {
        for (const auxId of answer.gone) forget(auxId, { withDraft: true })
        if (isCurrent) setListed(answer.chats)
      },
      () => {},
    )
    return () => {
      isCurrent = false
    }
  }, [chats, archived, isChanging])
  return isChanging ? [] : listed
}
