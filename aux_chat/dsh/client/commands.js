// Sends the plugin's commands, and turns every way in which that can fail into a readable error.

import { t } from './locale.js'

export class CommandError extends Error {
  /** @param {string} message @param {string} [code] the contract's, without its prefix */
  constructor(message, code) {
    super(message)
    this.code = code
  }
}

const CODE = /^aux-chat\/([a-z-]+): /

const refused = (/** @type {string} */ text) => new CommandError(text, CODE.exec(text)?.[1])

/** @param {string} name of a command or route */
const unavailable = (name) =>
  new CommandError(t(name.startsWith('aux') ? 'unavailable' : 'handoff.unavailable'))

const commandLine = (/** @type {string} */ name, /** @type {object} */ payload) =>
  `/${name} ${JSON.stringify(payload)}`

/**
 * Runs a command line, and returns its text.
 * @param {import('./types.js').Context} ctx
 * @param {string} sessionId
 * @param {string} line
 * @returns {Promise<string>}
 */
export async function execute(ctx, sessionId, line) {
  const reply = await ctx.remote.commands.execute(sessionId, line, [])
  if (!reply.ok) throw new CommandError(`${reply.error.code}: ${reply.error.message}`)
  if (!reply.value) throw unavailable(line.slice(1))
  const { kind, text } = reply.value.result
  if (kind === 'error') throw refused(text)
  return text
}

/**
 * Runs a command that takes and gives JSON.
 * @param {import('./types.js').Context} ctx
 * @param {string} sessionId
 * @param {string} name
 * @param {object} payload
 */
export async function command(ctx, sessionId, name, payload) {
  const text = await execute(ctx, sessionId, commandLine(name, payload))
  try {
    return JSON.parse(text)
  } catch {
    throw new CommandError(t('unreadable', { text }), 'unreadable')
  }
}

/** @param {string} path under `/api/` @param {object} body */
export async function post(path, body) {
  const response = await fetch(new URL(`api/${path}`, document.baseURI), {
    method: 'POST',
    keepalive: true,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
  if (response.ok) return response.json()
  // A refusal of ours says why. DSH's own answer is not JSON.
  const refusal = await response.json().catch(() => null)
  throw refusal?.error ? refused(refusal.error) : unavailable(path)
}

/** An error's text without the code at its start, which is there for programs. */
export const withoutCode = (/** @type {string} */ text) => text.replace(CODE, '')
