// The wheel nests the directory picker where the workspace controller cannot resolve it, and
// without that controller there is no web UI. Resolve it from a package that can see it.
const { registerHooks } = require('node:module')

const PICKER = '@deepseek-ai/dsh-host-directory-picker'
const NEIGHBOUR = `file:///snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PICKER}-browse/lib/index.js`

registerHooks({
  resolve: (specifier, context, next) =>
    next(specifier, specifier === PICKER ? { ...context, parentURL: NEIGHBOUR } : context),
})
