// Three faults that come from packing DSH into one executable.

const childProcess = require('node:child_process')
const fs = require('node:fs')
const { registerHooks, syncBuiltinESMExports } = require('node:module')
const { pathToFileURL } = require('node:url')

// The directory picker is nested where the workspace controller cannot resolve it, and without
// that controller there is no web UI. Resolve it from a package that can see it.
const PICKER = '@deepseek-ai/dsh-host-directory-picker'
// On Windows, the packed files are on the current drive.
const NEIGHBOUR = pathToFileURL(
  `/snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/lib/index.js`,
).href

registerHooks({
  resolve: (specifier, context, next) =>
    next(specifier, specifier === PICKER ? { ...context, parentURL: NEIGHBOUR } : context),
})

// Packed files are dated anew at each start. An open page takes that for a new build of every
// module, swaps them all, and goes blank. Date them as the executable that holds them.
const PACKED_BUNDLE = /^(\w:)?[\\/]snapshot[\\/]node[\\/].*client(\.browser)?\.js$/
const { statSync } = fs
const { mtimeMs } = statSync(process.execPath)

Object.assign(fs, {
  statSync(/** @type {any} */ path, /** @type {any} */ options) {
    const stats = statSync(path, options)
    if (stats && PACKED_BUNDLE.test(path)) Object.assign(stats, { mtimeMs, ctimeMs: mtimeMs })
    return stats
  },
})

// To open the browser, DSH gives a script to its own executable, which runs none. Python opens it.
const { spawn } = childProcess

Object.assign(childProcess, {
  spawn(/** @type {any} */ program, /** @type {any} */ args, /** @type {any} */ options) {
    const opensBrowser =
      program === process.execPath && args?.[1] === '--eval' && /^https?:/.test(args.at(-1))
    if (!opensBrowser) return spawn(program, args, options)
    const open =
      'import sys, webbrowser; webbrowser.open(sys.argv[1]) or sys.exit("none was found")'
    return spawn(`${process.env.AUX_CHAT_PYTHON}`, ['-P', '-c', open, args.at(-1)], options)
  },
})
syncBuiltinESMExports()
