// Serves the settings form. Python makes the form and the new config; DSH stores and applies that.
// This is not one of Python's routes, since applying the config replaces the sidecar.

import { asResponse, unanswered } from './endpoints.js'

const REFUSED = 'aux-chat/invalid-request: '

/**
 * @param {import('./types.js').Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function serveSettings(ctx, sidecar) {
  const { entry } = ctx.fiber

  /** @param {string} method @param {object} params */
  const ask = (method, params) =>
    sidecar.call(method, params).catch((error) => ({ error: unanswered(error) }))

  /** @param {string} input */
  async function change(input) {
    const editor = ctx.get('configEditor')
    if (!editor) return { error: `${REFUSED}this DSH cannot store settings` }
    const { config, error } = await ask('settings/change', { config: entry.options.config, input })
    if (error) return { error }
    return editor
      .edit(entry, () => config)
      .then(
        () => ({}),
        (/** @type {Error} */ failure) => ({ error: REFUSED + failure.message }),
      )
  }

  ctx.connection.fetch.register({
    path: '/api/aux-chat/settings',
    methods: ['GET', 'POST'],
    requestBody: 'buffered',
    async fetch(/** @type {Request} */ request) {
      const reply =
        request.method === 'GET'
          ? await ask('settings/form', {})
          : await change(await request.text())
      const body = JSON.stringify({ ok: !reply.error, ...reply })
      return asResponse({ status: reply.error ? 400 : 200, body })
    },
  })
}
