import { h, primitives } from './kit.js'
import { reportFailure } from './notices.js'

/**
 * A quiet text button. Pressing it leaves the selection and the caret where they are.
 * In a narrow header, one with an `icon` shrinks to that and a `minor` one goes, so that the
 * session's title stays.
 * @param {{label: string, run: () => unknown, hint?: string, disabled?: boolean, icon?: string, minor?: boolean}} props
 */
export function Button({ label, run, hint, disabled, icon, minor }) {
  const Icon = icon && primitives[icon]
  const props = {
    type: 'button',
    className: minor ? 'aux-chat-button aux-chat-minor' : 'aux-chat-button',
    title: hint,
    'aria-label': Icon && label,
    disabled,
    onMouseDown: (/** @type {MouseEvent} */ event) => event.preventDefault(),
    onClick: () => reportFailure((async () => run())()),
  }
  if (!Icon) return h('button', props, label)
  const shrunk = h('span', { className: 'aux-chat-icon' }, h(Icon))
  return h('button', props, shrunk, h('span', { className: 'aux-chat-label' }, label))
}
