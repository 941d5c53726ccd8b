// The strip above a composer: where a session came from or went, and a handoff that is due or open.

import { post } from '../commands.js'
import { addToDraft, composerOf } from '../drafts.js'
import { explain, say } from '../failures.js'
import { h, React, viewsOf } from '../kit.js'
import { t } from '../locale.js'
import { line, strip } from '../strip.js'
import { Folded } from './briefing.js'
import { goTo, handOff, useMovedMessages } from './follow.js'
import { useReportedComposer } from './presence.js'
import { openPreview } from './preview.js'

/**
 * @typedef {import('../types.js').Context} Context
 * @typedef {import('../types.js').Notice} Notice
 */

/** @type {{preview: string | null, notices: Notice[]}} */
const NO_OFFER = { preview: null, notices: [] }

/** @param {import('../types.js').Props} props */
export function Banner({ ctx, sessionId, useSessions, useWorkspaces }) {
  const row = useSessions((/** @type {any} */ list) => list.byId[sessionId])
  const archived = useWorkspaces((/** @type {any} */ state) => state.archivedSessionIds)
  const { handoffTo: to, handoffFrom: from } = viewsOf(row) ?? {}
  const { preview, notices } = useOffer(sessionId, row)
  useReportedComposer(ctx, sessionId)
  useMovedMessages(ctx, sessionId)

  // Why a session exists matters on arrival, not for the rest of it.
  const hasJustArrived = from && row.projectionValues.sessionStats?.turns <= 1
  return strip(
    hasJustArrived && line(arrival(from, row.projectionValues.contextPressure?.projectedTokens)),
    to?.sessionId &&
      !archived.includes(to.sessionId) &&
      line(t('handoff.to'), { 'handoff.openTo': () => goTo(ctx, sessionId, to) }),
    ...notices.flatMap((notice) => noticeLines(ctx, sessionId, notice)),
    preview &&
      line(t('handoff.offer'), {
        handOff: () => handOff(ctx, sessionId),
        'handoff.preview': () => openPreview(sessionId),
        'handoff.later': () => post('handoff/decline', { sessionId }),
      }),
  )
}

/**
 * @param {{trigger?: string, title?: string, tokens?: number, warnings: string[]}} link
 * @param {number | undefined} tokensNow
 */
function arrival({ trigger, title, tokens, warnings }, tokensNow) {
  const why = trigger && t(`handoff.why.${trigger}`, { title: title ?? t('handoff.untitled') })
  const [before, after] = [tokens, tokensNow].map((each) => each?.toLocaleString())
  const sizes = before && after && t('handoff.sizes', { before, after })
  return [why, sizes, ...warnings.map(say)].filter(Boolean).join(' ')
}

/** @param {Context} ctx @param {string} sessionId @param {Notice} notice */
function noticeLines(ctx, sessionId, { newSessionId, state, reason, task, error, pack }) {
  const start = () => handOff(ctx, sessionId, task)
  async function cancel() {
    const composer = composerOf(ctx, sessionId)
    const cancelled = await post('handoff/cancel', { sessionId, newSessionId })
    if (cancelled.task) addToDraft(composer, cancelled.task)
  }
  const text =
    state === 'failed'
      ? t('handoff.failed', { text: explain(error) })
      : t(`handoff.${state}.${reason}`)
  const actions = {
    waiting: { cancel },
    held: { handOff: start, dismiss: cancel },
    failed: { retry: start, dismiss: cancel },
  }
  return [
    line(text, actions[state]),
    task && h('p', { className: 'aux-chat-task' }, t('handoff.withTask', { task })),
    pack && h(Folded, { title: t('handoff.pack'), text: pack }),
  ]
}

/**
 * Asks Python what to show, whenever the answer may have changed.
 * @param {string} sessionId @param {any} row
 * @returns {typeof NO_OFFER}
 */
function useOffer(sessionId, row) {
  const [offer, setOffer] = React.useState(NO_OFFER)
  const { sessionStats, contextPressure, auxChat } = row?.projectionValues ?? {}
  // A quick turn can start and end between two draws, but it changes the count of steps.
  const size = row?.running ? null : [sessionStats?.steps, contextPressure]
  const { handoffTo, handoffState, handoffDeclined } = auxChat ?? {}
  const signal = JSON.stringify([size, handoffTo, handoffState, handoffDeclined])
  React.useEffect(() => {
    let isCurrent = true
    post('handoff/offer', { sessionId }).then(
      (answer) => isCurrent && setOffer(answer),
      () => {},
    )
    return () => {
      isCurrent = false
    }
  }, [sessionId, signal])
  return offer
}
