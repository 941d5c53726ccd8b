// What DSH loads. The rest comes from the Python package, so that both halves are of one version.

import { existsSync, readFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'

export const name = 'aux-chat'

/** @returns {{python: string, adapter: string}} */
function locate() {
  const { AUX_CHAT_PYTHON: python, AUX_CHAT_ADAPTER: adapter } = process.env
  if (python && adapter) return { python, adapter }
  return JSON.parse(readFileSync(new URL('../install.json', import.meta.url), 'utf8'))
}

/**
 * @param {import('./types.js').Context} ctx
 * @param {unknown} config
 */
export async function apply(ctx, config) {
  const { python, adapter } = locate()
  // If that Python is gone, the installed copy still keeps our commands from the model, and says why.
  const url = existsSync(adapter) ? pathToFileURL(adapter) : new URL('index.js', import.meta.url)
  await (await import(url.href)).start(ctx, config, python)
}
