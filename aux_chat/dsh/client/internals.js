// Every use of something that DSH's page does not promise to plugins. Browser tests pin each.

import { viewsOf } from './kit.js'

const ORIGINAL = Symbol.for('cordis.original')
const DRAFT_KEY = 'dsh.conversation.'

/**
 * Passes the results of one of DSH's methods through `change`, for as long as `ctx` lives.
 * @param {import('./types.js').Context} ctx
 * @param {any} owner
 * @param {string} method
 * @param {(result: any, ...args: any[]) => unknown} change
 */
function amend(ctx, owner, method, change) {
  const original = owner[method]
  let active = true
  /** @this {unknown} @param {unknown[]} args */
  function amended(...args) {
    const result = original.apply(this, args)
    return active ? change(result, ...args) : result
  }
  ctx.effect(() => {
    owner[method] = amended
    return () => {
      active = false
      if (owner[method] === amended) owner[method] = original
    }
  })
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {(rows: any[], views: any) => any[]} change also gets what Python has published there
 */
export function amendSlashMenu(ctx, change) {
  amend(ctx, ctx.commandUi[ORIGINAL], 'candidates', async (rows, { sessionId }) =>
    change(await rows, viewsOf(ctx.get('sessions').list.getSnapshot().byId[sessionId])),
  )
}

/**
 * Takes over the sending of typed commands. DSH's own way empties the composer even if the command
 * fails, shows its error as it is on the wire, and in a blank session shows none.
 * @param {import('./types.js').Context} ctx
 * @param {(command: any, sessionId: string) => ((args: string) => Promise<object>) | false} submitter
 *   false leaves a command to DSH
 */
export function amendSubmission(ctx, submitter) {
  amend(ctx, ctx.commandUi[ORIGINAL], 'leadingClaim', (claim, command, { sessionId }) => ({
    ...claim,
    submit: submitter(command, sessionId) || claim.submit,
  }))
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {(row: any) => object | undefined} fieldsFor what to override in a session's row
 */
export function amendSessionRows(ctx, fieldsFor) {
  /** React needs the same snapshot back until the list changes. */
  const amended = new WeakMap()
  amend(ctx, ctx.sessions.list, 'getSnapshot', (list) => {
    if (!amended.has(list)) {
      const byId = { ...list.byId }
      for (const [id, row] of Object.entries(byId)) {
        const fields = fieldsFor(row)
        if (fields) byId[id] = { ...row, ...fields }
      }
      amended.set(list, { ...list, byId })
    }
    return amended.get(list)
  })
}

/** The text of one answer in a transcript, as Markdown. */
export function answerText(/** @type {any} */ chat, /** @type {string} */ messageId) {
  /** @type {any[]} */
  const blocks =
    [...chat.nodes.values()].find((node) => node.data?.closing?.finalNode.messageId === messageId)
      ?.data.closing.blocks ?? []
  return blocks.flatMap((block) => (block.kind === 'text' ? [block.text] : [])).join('')
}

/** The element of the conversation that a node is in. Its `data-conversation-session` is the id. */
export function conversationAround(/** @type {Node | null} */ node) {
  const element = node instanceof Element ? node : node?.parentElement
  return element?.closest('[data-conversation-session]') ?? null
}

/** DSH keeps drafts in the browser's storage, where one would outlast its deleted session. */
export function forgetDraft(/** @type {string} */ sessionId) {
  localStorage.removeItem(DRAFT_KEY + sessionId)
}

/** Lists the sessions for which this browser holds a draft, whether or not they are on screen. */
export function sessionsWithStoredDrafts() {
  const hasText = (/** @type {string} */ key) => {
    const draft = JSON.parse(localStorage.getItem(key) ?? '{}').draft ?? ''
    return (draft.text ?? draft).trim() !== ''
  }
  return Object.keys(localStorage)
    .filter((key) => key.startsWith(`${DRAFT_KEY}session-`) && hasText(key))
    .map((key) => key.slice(DRAFT_KEY.length))
}

/**
 * Whether a message or command has yet to be answered by the host. A message leaves the field
 * before it is sent. With no options, this request changes nothing. An older DSH lacks it.
 */
export const isSending = (/** @type {any} */ composer) =>
  composer.requestDraftInitialization?.({}) === 'blocked'

/** Counts a message of this page as delivered, so that it does not come back as a draft. */
export function settleSubmission(/** @type {any} */ session, /** @type {string} */ requestId) {
  session.scheduleObservedRetirement(requestId, [])
}

/** @returns {File[]} what is attached to a composer's draft */
export function attachedFiles(
  /** @type {import('./types.js').Context} */ ctx,
  /** @type {any} */ composer,
) {
  const attachments = ctx.conversation.resolveDraftAttachments(
    composer.state.getSnapshot().attachmentIds,
  )
  return attachments.map((/** @type {any} */ { file }) => file)
}

/**
 * @param {import('./types.js').Context} ctx @param {any} composer
 * @param {string} sessionId the composer's @param {File[]} files
 */
export function attachFiles(ctx, composer, sessionId, files) {
  const drafts = ctx.conversation.createDrafts(sessionId, files)
  composer.addAttachments(drafts.map((/** @type {any} */ { id }) => id))
}

/** @returns {Element | null} the field of a session's composer, unless a card has taken its place */
export function composerField(/** @type {string} */ sessionId) {
  const field = document.querySelector(
    `[data-conversation-session="${sessionId}"] [data-composer-input]`,
  )
  return field?.checkVisibility() ? field : null
}

export const isInComposer = (/** @type {Node | null} */ node) =>
  !!(node instanceof Element ? node : node?.parentElement)?.closest('[data-composer-seat]')

/** As DSH does when a draft changes workspace. Both sessions must be retained. */
export function moveAttachments(
  /** @type {import('./types.js').Context} */ ctx,
  /** @type {any} */ from,
  /** @type {any} */ to,
  /** @type {string} */ toSessionId,
) {
  const { attachmentIds } = from.state.getSnapshot()
  if (!to.addAttachments(attachmentIds)) return
  ctx.conversation.rebindDraftFiles(toSessionId, attachmentIds)
  for (const id of attachmentIds) from.removeAttachment(id)
}
