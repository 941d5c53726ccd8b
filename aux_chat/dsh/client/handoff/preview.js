// The dialog that shows what a successor would be told, takes its next task, and hands off.

import { post } from '../commands.js'
import { fill, h, primitives, React, store } from '../kit.js'
import { NAMESPACE, t } from '../locale.js'
import { Folded } from './briefing.js'
import { handOff } from './follow.js'
import { useReportedDraft } from './presence.js'

/** @typedef {import('../types.js').Context} Context */

const REFRESH_MS = 300

const previewed = store(/** @type {string | null} */ (null))
/** @type {Map<string, string>} so that closing the dialog loses nothing that was typed in it */
const tasks = new Map()

export const openPreview = (/** @type {string} */ sessionId) => previewed.set(sessionId)
const close = () => previewed.set(null)

/** @param {Context} ctx */
export function addPreview(ctx) {
  fill(ctx, 'shell.overlay', { id: 'aux-chat-preview', locale: NAMESPACE }, () => {
    const sessionId = previewed.use()
    return sessionId ? h(Preview, { key: sessionId, ctx, sessionId }) : null
  })
}

/** @param {{ctx: Context, sessionId: string}} props */
function Preview({ ctx, sessionId }) {
  const [task, setTask] = React.useState(tasks.get(sessionId) ?? '')
  const [error, setError] = React.useState('')
  const [isBusy, setBusy] = React.useState(false)
  const texts = useTexts(sessionId, task, setError)
  useReportedDraft(sessionId, true)

  async function start() {
    setBusy(true)
    try {
      await handOff(ctx, sessionId, task)
      tasks.delete(sessionId)
      close()
    } catch (/** @type {any} */ failure) {
      setError(failure.message)
      setBusy(false)
    }
  }
  const field = h('textarea', {
    value: task,
    rows: 2,
    placeholder: t('handoff.noTask'),
    'data-modal-autofocus': true,
    onChange: (/** @type {any} */ { target }) => {
      tasks.set(sessionId, target.value)
      setTask(target.value)
    },
  })
  const footer = h(
    React.Fragment,
    null,
    h(primitives.Button, { variant: 'outline', onClick: close }, t('cancel')),
    h(primitives.Button, { variant: 'primary', onClick: start, disabled: isBusy }, t('handOff')),
  )
  const title = t('handoff.previewTitle')
  const className = 'aux-chat-preview'
  return h(
    primitives.Modal,
    { open: true, onClose: close, closeLabel: t('close'), title, footer, className },
    h('label', null, t('handoff.nextTask'), field),
    error && h('p', { className: 'aux-chat-warning', role: 'alert' }, error),
    texts && h(Folded, { title: t('handoff.pack'), text: texts.pack, open: true }),
    texts?.briefing &&
      h(Folded, { title: t('handoff.briefing'), text: texts.briefing, open: true }),
  )
}

/**
 * Fetches the texts at once, and again after each pause in the typing of the task.
 * @param {string} sessionId @param {string} task @param {(error: string) => void} setError
 * @returns {{pack: string, briefing: string} | null}
 */
function useTexts(sessionId, task, setError) {
  const [texts, setTexts] = React.useState(null)
  React.useEffect(() => {
    let isCurrent = true
    async function load() {
      const answer = await post('handoff/preview', { sessionId, task }).catch((error) => error)
      if (!isCurrent) return
      setError(answer.ok ? '' : answer.message)
      if (answer.ok) setTexts(answer)
    }
    const timer = setTimeout(load, texts ? REFRESH_MS : 0)
    return () => {
      isCurrent = false
      clearTimeout(timer)
    }
  }, [sessionId, task])
  return texts
}
