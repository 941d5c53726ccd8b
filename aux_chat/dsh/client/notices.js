// Passing messages. The newest shows; an older one comes back if it still has time left.

import { fill, h, newId, primitives, React, store } from './kit.js'

const DEFAULT_MS = 8_000

/**
 * @typedef {{label: string, run: () => void}} Action
 * @typedef {{id: string, text: string, until: number, action?: Action}} Notice
 */

const notices = store(/** @type {Notice[]} */ ([]))

/** @param {string} text @param {Action} [action] */
export function notify(text, action, ms = DEFAULT_MS) {
  const notice = { id: newId(), text, until: Date.now() + ms, action }
  notices.set([...notices.get(), notice])
  setTimeout(() => dismiss(notice), ms)
}

/** For work that a click starts: its failure is shown, not thrown. */
export function reportFailure(/** @type {Promise<unknown>} */ work) {
  work.catch((error) => notify(error.message))
}

function dismiss(/** @type {Notice} */ notice) {
  notices.set(notices.get().filter((each) => each !== notice))
}

function Toast(/** @type {{notice: Notice}} */ { notice }) {
  const [holdMs] = React.useState(notice.until - Date.now())
  const { text, action } = notice
  const onDone = () => dismiss(notice)
  const act = () => {
    onDone()
    action?.run()
  }
  const actions = action && [{ prefix: ' ', label: action.label, onClick: act }]
  return h(primitives.Toast, { text, holdMs, actions, onDone })
}

/** @param {import('./types.js').Context} ctx */
export function showNotices(ctx) {
  fill(ctx, 'shell.overlay', { id: 'aux-chat-notices' }, () => {
    const notice = notices.use().at(-1)
    return notice ? h(Toast, { key: notice.id, notice }) : null
  })
}
