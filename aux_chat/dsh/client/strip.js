// The strip above a composer, in which each line says one thing and has its own buttons.

import { Button } from './button.js'
import { h } from './kit.js'
import { t } from './locale.js'

/** @param {unknown[]} lines those that are false are left out */
export function strip(...lines) {
  const shown = lines.filter(Boolean)
  return shown.length ? h('div', { className: 'aux-chat-banner', role: 'status' }, ...shown) : null
}

/** @param {string} text @param {Record<string, () => unknown>} actions by their labels' keys */
export function line(text, actions = {}) {
  const buttons = Object.entries(actions).map(([key, run]) =>
    h(Button, { key, label: t(key), run }),
  )
  const label = h('span', { className: 'aux-chat-status' }, text)
  return h('div', { className: 'aux-chat-banner-row' }, label, buttons)
}
