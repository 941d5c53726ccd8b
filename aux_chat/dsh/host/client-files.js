// Serves the browser half as plain ES modules, so that it needs no build.

import { readdirSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { extname, join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

const FOLDER = fileURLToPath(new URL('../client/', import.meta.url))

/** @type {Record<string, string>} */
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.json': 'application/json' }

/**
 * @param {import('./types.js').Context} ctx
 * @param {() => Promise<object>} status
 */
export function serveClient(ctx, status) {
  /** @param {string} name @param {string} type @param {() => Promise<string>} read */
  function serve(name, type, read) {
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-cache' }
    ctx.connection.fetch.register({
      path: `/api/aux-chat/client/${name}`,
      methods: ['GET'],
      requestBody: 'buffered',
      fetch: async () => new Response(await read(), { headers }),
    })
  }
  for (const file of readdirSync(FOLDER, { recursive: true, encoding: 'utf8' })) {
    const type = TYPES[extname(file)]
    if (type) serve(file.replaceAll(sep, '/'), type, () => readFile(join(FOLDER, file), 'utf8'))
  }
  serve('status.json', 'application/json', async () => JSON.stringify(await status()))
}
