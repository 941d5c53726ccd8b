import { h } from './kit.js'
import { reportFailure } from './notices.js'

/**
 * A quiet text button. Pressing it leaves the selection and the caret where they are.
 * @param {{label: string, run: () => unknown, hint?: string, disabled?: boolean, minor?: boolean}} props
 *   a `minor` one gives way to the title in a narrow header
 */
export function Button({ label, run, hint, disabled, minor }) {
  const props = {
    type: 'button',
    className: minor ? 'aux-chat-button aux-chat-minor' : 'aux-chat-button',
    title: hint,
    disabled,
    onMouseDown: (/** @type {MouseEvent} */ event) => event.preventDefault(),
    onClick: () => reportFailure((async () => run())()),
  }
  return h('button', props, label)
}
