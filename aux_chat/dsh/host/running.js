// Tells programs on this machine that DSH is running, and where. `running.py` reads the file.

import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

/** @param {import('./types.js').Context} ctx @param {string} home */
export function advertise(ctx, home) {
  const folder = join(home, 'aux-chat', 'running')
  const path = join(folder, `${process.pid}.json`)
  const [server, connection] = [ctx.get('webServer'), ctx.get('connection')]
  const origin = server && (server.getOrigin?.() ?? `http://127.0.0.1:${server.port}`)
  const url = origin && (connection?.authenticatedUrl?.(origin) ?? origin)
  ctx.effect(() => {
    // The URL logs in whoever has it.
    mkdirSync(folder, { recursive: true, mode: 0o700 })
    const running = JSON.stringify({ pid: process.pid, program: process.execPath, url })
    writeFileSync(`${path}.tmp`, running, { mode: 0o600 })
    renameSync(`${path}.tmp`, path)
    return () => rmSync(path, { force: true })
  })
}
