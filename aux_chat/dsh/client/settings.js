// Draws the form that Python has made from the plugins' config, in DSH's settings and plugin pages.

import { Button } from './button.js'
import { get, post } from './commands.js'
import { say } from './failures.js'
import { fill, h, primitives, React } from './kit.js'
import { NAMESPACE, t, translated } from './locale.js'
import { refreshStatus } from './status.js'

/**
 * @typedef {import('./types.js').Props} Props
 * @typedef {(id: string[], value: unknown) => Promise<void>} Save
 */

const PATH = 'aux-chat/settings'

/** Each change restarts the plugin, and so the next one waits for it. */
let lastChange = Promise.resolve()

/** @param {import('./types.js').Context} ctx */
export function addSettings(ctx) {
  const section = { id: 'aux-chat', order: 40, label: () => t('settings'), locale: NAMESPACE }
  fill(ctx, 'settings.section', section, Form)
  fill(ctx, 'plugins.bundle.config', { key: 'dsh-aux-chat', locale: NAMESPACE }, Form)
}

function Form() {
  const [form, setForm] = React.useState({ groups: [], unknown: [] })
  const [error, setError] = React.useState('')
  const load = () => get(PATH).then(setForm, (failure) => setError(failure.message))
  React.useEffect(() => void load(), [])

  /** @type {Save} */
  function save(id, value) {
    const change = lastChange.then(async () => {
      await post(PATH, { id, value })
      await Promise.all([load(), refreshStatus()])
    })
    lastChange = change.catch(() => {})
    return change
  }
  return h(
    'div',
    { className: 'aux-chat-settings' },
    error && h('p', { className: 'aux-chat-warning', role: 'alert' }, error),
    form.unknown.map((/** @type {any} */ { id, notice }) =>
      h(
        'div',
        { key: id.join(), className: 'aux-chat-setting' },
        h('div', { className: 'aux-chat-status aux-chat-warning' }, say(notice)),
        h(Button, { label: t('settings.remove'), run: () => save(id, null) }),
      ),
    ),
    form.groups.map((/** @type {any} */ group) =>
      h(Group, { key: group.title.en, ...group, save }),
    ),
  )
}

function Group(/** @type {Props} */ { title, fields, save }) {
  const rows = (/** @type {boolean} */ advanced) =>
    fields
      .filter((/** @type {any} */ field) => field.advanced === advanced)
      .map((/** @type {any} */ field) => h(Setting, { key: field.id.join(), field, save }))
  const more = rows(true)
  return h(
    'section',
    null,
    h('h3', null, translated(title)),
    rows(false),
    more.length > 0 && h('details', null, h('summary', null, t('settings.more')), more),
  )
}

function Setting(/** @type {Props} */ { field, save }) {
  /** What was entered shows until it has been saved. */
  const [entered, setEntered] = React.useState(undefined)
  const [note, setNote] = React.useState({ text: '', failed: false })
  async function commit(/** @type {unknown} */ value) {
    setEntered(value ?? undefined)
    setNote({ text: t('settings.saving') })
    try {
      await save(field.id, value)
      setNote({ text: t('settings.saved') })
    } catch (/** @type {any} */ failure) {
      setNote({ text: failure.message, failed: true })
      if (typeof value === 'string') return
    }
    setEntered((/** @type {unknown} */ now) => (now === value ? undefined : now))
  }
  const [title, hint] = [translated(field.title), translated(field.hint)]
  const className = note.failed ? 'aux-chat-warning' : undefined
  return h(
    'div',
    { className: 'aux-chat-setting', role: 'group', 'aria-label': title },
    h(
      'div',
      { className: 'aux-chat-status', title: field.id.join('.') },
      title,
      hint && h('small', null, hint),
      h('small', { role: 'status', className }, note.text),
    ),
    field.isSet && h(Button, { label: t('settings.reset'), run: () => commit(null) }),
    h(Control, { field, title, value: entered ?? field.value, commit, setEntered }),
  )
}

function Control(/** @type {Props} */ { field, title, value, commit, setEntered }) {
  if (field.kind === 'switch') {
    return h(primitives.Switch, { checked: value, label: title, onChange: commit })
  }
  if (field.kind === 'choice') {
    const onChange = (/** @type {any} */ { target }) => commit(Number(target.value))
    return h(
      'select',
      { 'aria-label': title, value, onChange },
      value < 0 && h('option', { value, disabled: true }),
      field.options.map((/** @type {any} */ option, /** @type {number} */ index) =>
        h('option', { key: index, value: index }, translated(option)),
      ),
    )
  }
  const isSecret = field.kind === 'secret'
  return h('input', {
    'aria-label': title,
    type: isSecret ? 'password' : 'text',
    inputMode: field.kind === 'number' ? 'decimal' : undefined,
    placeholder: isSecret && field.isSet ? t('settings.hidden') : undefined,
    value,
    onChange: (/** @type {any} */ { target }) => setEntered(target.value),
    onBlur: () => value === field.value || commit(value),
    onKeyDown: (/** @type {any} */ { key, nativeEvent, target }) =>
      key === 'Enter' && !nativeEvent.isComposing && target.blur(),
  })
}
