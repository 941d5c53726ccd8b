// What DSH loads. `aux-chat install` copies only this into a profile, and the rest is found in the
// Python package, so that the two halves are always of one version.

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
  const gone = [python, adapter].find((path) => !existsSync(path))
  if (gone) {
    console.error(
      `aux-chat is off, because ${gone} is gone. To fix it, install dsh-aux-chat in any Python ` +
        'and run `aux-chat install`. To remove it, take "dsh-aux-chat" out of the bundles in ' +
        "the profile's package.json.",
    )
    return
  }
  await (await import(pathToFileURL(adapter).href)).start(ctx, config, python)
}
