// Small values that Python attaches to a session for browsers to draw. As a projection of the
// session's log they reach every window, with no polling, and survive a reload.

import constants from '../client/constants.json' with { type: 'json' }
import { wake } from './calls/sessions.js'
import { appendRecord } from './internals.js'

const UNCHECKED = { parse: (/** @type {unknown} */ value) => value }

/**
 * @param {import('./types.js').Context} ctx
 * @returns {import('./types.js').Methods}
 */
export function publishViews(ctx) {
  ctx.sessionProjections.register({
    key: 'auxChat',
    stateVersion: 1,
    stateSchema: UNCHECKED,
    // A fork starts with its source's events, but is not what they describe.
    init: (/** @type {unknown} */ _, ownFrom = 0) => ({ ownFrom, views: {} }),
    apply: (/** @type {any} */ state, /** @type {any} */ { type, seq, data }) =>
      type === constants.viewEvent && seq >= state.ownFrom
        ? { ...state, views: { ...state.views, ...data } }
        : state,
    wire: { viewSchema: UNCHECKED, view: (/** @type {any} */ state) => state.views },
  })
  return {
    async 'view/publish'({ sessionId, key, value }) {
      appendRecord((await wake(ctx, sessionId)).session, constants.viewEvent, { [key]: value })
    },
    async 'log/append'({ sessionId, type, data }) {
      appendRecord((await wake(ctx, sessionId)).session, type, data)
    },
  }
}
