// The ways to open a side chat: a typed command, a header button and a shortcut.

import { Button } from '../button.js'
import { fill, h } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { reportFailure } from '../notices.js'

/**
 * @typedef {import('../types.js').Context} Context
 * @typedef {import('./chats.js').Chats} Chats
 */

const NAME = 'aux'
const TYPED = /^\s*\/aux(\s|$)/i
/** The one chord of its kind that browsers leave free on all three systems. */
const CHORD = { code: 'Period', modifiers: ['primary', 'shift'] }

/**
 * Handled in the page, so that the question leaves nothing in the main session's log.
 * @param {Context} ctx
 * @param {() => Chats | undefined} currentChats
 */
export function addSlashCommand(ctx, currentChats) {
  /** @param {{sessionId: string}} session @param {string} typed the command word */
  const claim = ({ sessionId }, typed = `/${NAME}`) => ({
    name: NAME,
    token: `${typed} `,
    hint: t('openHint'),
    async submit(/** @type {string} */ question) {
      try {
        const chats = currentChats()
        if (!chats) throw new Error(t('unavailable'))
        await chats.open(sessionId, question.trim())
        return { kind: 'success' }
      } catch (/** @type {any} */ error) {
        return { kind: 'error', text: error.message }
      }
    },
  })
  /** @param {any} session @param {string} line */
  const match = (session, line) => {
    const typed = TYPED.exec(line)?.[0].trim()
    return typed ? { claim: claim(session, typed) } : undefined
  }
  ctx.effect(() =>
    ctx.inputTriggers.registerSource({
      trigger: '/',
      name: NAME,
      candidates: async (/** @type {unknown} */ _, /** @type {any} */ { position, query }) =>
        position === 'leading' && NAME.startsWith(query.toLowerCase())
          ? [{ name: NAME, description: t('openDescription'), section: t('sideChat') }]
          : [],
      onPick: (/** @type {any} */ { session }) => ({ claim: claim(session) }),
      matchSpace: match,
      matchEnter: async (/** @type {any} */ session, /** @type {string} */ line) =>
        match(session, line),
      matchClaim: async (/** @type {any} */ session, /** @type {string} */ token) =>
        match(session, token)?.claim,
    }),
  )
}

/** @param {Context} ctx @param {Chats} chats */
export function addButton(ctx, chats) {
  const options = { id: 'aux-chat', order: -20, locale: NAMESPACE }
  fill(ctx, 'conversation.session.header.utilities', options, ({ sessionId }) =>
    h(Button, {
      label: t('sideChat'),
      hint: t('openDescription'),
      icon: 'IconNewChatOutlineRegular',
      run: () => chats.open(sessionId),
    }),
  )
}

/** @param {Context} ctx @param {Chats} chats */
export function addShortcut(ctx, chats) {
  const profiles = ['web', 'desktop'].flatMap((app) =>
    ['linux', 'macos', 'windows'].map((system) => `${app}:${system}`),
  )
  ctx.effect(() =>
    ctx.shortcuts.register({
      id: 'aux-chat.open',
      label: () => t('open'),
      aliases: ['side chat', NAME],
      defaults: Object.fromEntries(profiles.map((profile) => [profile, CHORD])),
      regions: ['page', 'editable'],
      modals: [],
      resolve() {
        const sessionId = ctx.sidebarRight.mounted.getSnapshot()
        if (!sessionId) return { status: 'pass' }
        return { status: 'handled', run: () => reportFailure(chats.open(sessionId)) }
      },
    }),
  )
}
