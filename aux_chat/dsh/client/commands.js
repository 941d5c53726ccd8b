// Calls the plugin's routes and commands, and turns every way in which that can fail into a readable error.

import { CODE, explain } from './failures.js'
import { t } from './locale.js'

export class CommandError extends Error {
  /** @param {string} message @param {string} [code] the contract's, without its prefix */
  constructor(message, code) {
    super(message)
    this.code = code
  }
}

const refused = (/** @type {string} */ text) =>
  new CommandError(explain(text), CODE.exec(text)?.[1])

/** @returns {Promise<import('./types.js').Status>} */
export const fetchStatus = () =>
  fetch(new URL('status.json', import.meta.url))
    .then((response) => response.json())
    .catch(() => ({ commands: [], notices: [] }))

/** A command or route is not there, and the host may know why. */
async function unavailable() {
  const { cause } = await fetchStatus()
  return new CommandError(cause ? explain(cause) : t('unavailable'))
}

/**
 * Runs a line that the user has typed. All else uses routes, which leave no row in a transcript.
 * @param {import('./types.js').Context} ctx
 * @param {string} sessionId
 * @param {string} line
 * @returns {Promise<string>}
 */
export async function execute(ctx, sessionId, line) {
  const reply = await ctx.remote.commands.execute(sessionId, line, [])
  if (!reply.ok) throw new CommandError(explain(reply.error.message))
  if (!reply.value) throw await unavailable()
  const { kind, text } = reply.value.result
  if (kind === 'error') throw refused(text)
  return text
}

/** @param {string} path under `/api/` @param {RequestInit} [options] */
export async function get(path, options) {
  const response = await fetch(new URL(`api/${path}`, document.baseURI), options).catch(() => {
    throw new CommandError(t('unreachable'))
  })
  if (response.ok) return response.json()
  // A refusal of ours says why. DSH's own answer is not JSON.
  const refusal = await response.json().catch(() => null)
  throw refusal?.error ? refused(refusal.error) : await unavailable()
}

/** @param {string} path under `/api/` @param {object} body */
export const post = (path, body) =>
  get(path, {
    method: 'POST',
    keepalive: true,
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(body),
  })
