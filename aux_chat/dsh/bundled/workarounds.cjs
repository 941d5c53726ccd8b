// Two faults that come from packing DSH into one executable.

const fs = require('node:fs')
const { registerHooks, syncBuiltinESMExports } = require('node:module')

// The directory picker is nested where the workspace controller cannot resolve it, and without
// that controller there is no web UI. Resolve it from a package that can see it.
const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const NEIGHBOUR = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/lib/index.js`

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
syncBuiltinESMExports()
