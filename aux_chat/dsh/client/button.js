import { h } from './kit.js'
import { reportFailure } from './notices.js'

/**
 * A quiet text button. Pressing it leaves the selection and the caret where they are.
 * @param {{label: string, run: () => unknown, hint?: string, disabled?: boolean}} props
 */
export function Button({ label, run, hint, disabled }) {
  const props = {
    type: 'button',
    className: 'aux-chat-button',
    title: hint,
    disabled,
    onMouseDown: (/** @type {MouseEvent} */ event) => event.preventDefault(),
    onClick: () => reportFailure((async () => run())()),
  }
  return h('button', props, label)
}
