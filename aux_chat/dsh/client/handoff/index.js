// Handoff in the browser. The host does the switch; the page offers it, and follows.

import { Button } from '../button.js'
import { showCommandRows } from '../command-rows.js'
import { execute } from '../commands.js'
import { amendSlashMenu, amendSubmission } from '../internals.js'
import { fill, h, viewsOf } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { Banner } from './banner.js'
import { showBriefings } from './briefing.js'
import { followHandoffs, handOff } from './follow.js'
import { reportPresence } from './presence.js'
import { addPreview, openPreview } from './preview.js'

const SERVICES = [
  'conversation',
  'locale',
  'remote',
  'remote.commands',
  'sessions',
  'slots',
  'uiSession',
  'uiWorkspace',
  'workspaces',
]

/** @type {Record<string, string>} DSH shows a command's description in one language only */
const DESCRIPTIONS = { handoff: 'handOffHint', 'handoff-drill': 'drillHint' }

/** @param {import('../types.js').Context} ctx */
export function handoffs(ctx) {
  ctx.inject(['commandUi', 'locale', 'remote', 'remote.commands'], amendTypedCommands)
  ctx.inject(['locale', 'slots'], (/** @type {import('../types.js').Context} */ ctx) =>
    showCommandRows(ctx, Object.keys(DESCRIPTIONS)),
  )
  ctx.inject(['locale', 'slots', 'uiConversation'], showBriefings)
  ctx.inject(SERVICES, (/** @type {import('../types.js').Context} */ ctx) => {
    followHandoffs(ctx)
    reportPresence(ctx)
    addPreview(ctx)
    const options = { id: 'aux-chat-handoff', order: -19, locale: NAMESPACE }
    fill(ctx, 'conversation.session.header.utilities', options, (props) =>
      h(Header, { ...props, ctx }),
    )
    fill(ctx, 'conversation.input.dock', options, (props) =>
      h(Banner, { ...props, key: props.sessionId, ctx }),
    )
  })
}

/** @param {import('../types.js').Context} ctx */
function amendTypedCommands(ctx) {
  const translated = (/** @type {any} */ row) =>
    Object.hasOwn(DESCRIPTIONS, row.name) ? { ...row, description: t(DESCRIPTIONS[row.name]) } : row
  amendSlashMenu(ctx, (rows, views) => {
    const isSideChat = views?.aux && !views.aux.kept
    return isSideChat
      ? rows.filter(({ name }) => !Object.hasOwn(DESCRIPTIONS, name))
      : rows.map(translated)
  })
  amendSubmission(
    ctx,
    ({ name }, sessionId) =>
      Object.hasOwn(DESCRIPTIONS, name) &&
      ((args) =>
        execute(ctx, sessionId, `/${name} ${args}`).then(
          () => ({ kind: 'success' }),
          (error) => ({ kind: 'error', text: error.message }),
        )),
  )
}

/** @param {import('../types.js').Props} props */
function Header({ ctx, sessionId, useSessions, useWorkspaces }) {
  const sourceId = useSessions(
    (/** @type {any} */ list) => viewsOf(list.byId[sessionId])?.handoffFrom?.sessionId,
  )
  const archived = useWorkspaces((/** @type {any} */ state) =>
    state.archivedSessionIds.includes(sourceId),
  )
  const back = {
    key: 'back',
    label: t('handoff.openFrom'),
    hint: t(archived ? 'handoff.archived' : 'handoff.from'),
    disabled: archived,
    icon: 'IconChevronLeftOutlineRegular',
    run: () => ctx.uiWorkspace.openSession(sourceId),
  }
  const on = {
    key: 'on',
    label: t('handOff'),
    hint: t('handOffHint'),
    icon: 'IconRightUpOutlineRegular',
    run: () => handOff(ctx, sessionId),
  }
  const preview = {
    key: 'preview',
    label: t('handoff.preview'),
    hint: t('drillHint'),
    minor: true,
    run: () => openPreview(sessionId),
  }
  return [sourceId && h(Button, back), h(Button, on), h(Button, preview)]
}
