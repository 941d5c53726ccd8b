// React and DSH's components, which only DSH's loader can supply, and helpers around them.

/** @type {any} */
export let React
/** @type {any} */
export let primitives

export function adoptLibraries(/** @type {(name: string) => any} */ require) {
  React = require('react')
  primitives = require('@deepseek-ai/dsh-client-ui-primitives')
}

export const h = (/** @type {unknown[]} */ ...element) => React.createElement(...element)

/**
 * A value that components can follow.
 * @template T
 * @param {T} value
 */
export function store(value) {
  /** @type {Set<() => void>} */
  const listeners = new Set()
  const subscribe = (/** @type {() => void} */ listener) => {
    listeners.add(listener)
    return () => listeners.delete(listener)
  }
  const get = () => value
  return {
    get,
    set(/** @type {T} */ next) {
      value = next
      for (const listener of listeners) listener()
    },
    /** @returns {T} */
    use: () => React.useSyncExternalStore(subscribe, get),
  }
}

/**
 * Draws a component in one of DSH's slots, once that exists.
 * @param {import('./types.js').Context} ctx
 * @param {string} name
 * @param {object} options
 * @param {(props: import('./types.js').Props) => unknown} component
 */
export function fill(ctx, name, options, component) {
  ctx.slots.inject(name, () => ctx.slots.register({ name, ...options }, component))
}

/**
 * Listens on the window, ahead of DSH's own listeners, for as long as `ctx` lives.
 * @template {keyof WindowEventMap} K
 * @param {import('./types.js').Context} ctx
 * @param {K} type
 * @param {(event: WindowEventMap[K]) => void} listener
 */
export function listen(ctx, type, listener) {
  ctx.effect(() => {
    window.addEventListener(type, listener, true)
    return () => window.removeEventListener(type, listener, true)
  })
}

/** What Python has published in a session's row, by key. */
export const viewsOf = (/** @type {any} */ row) => row?.projectionValues?.auxChat

/** @returns {string | undefined} the session in the main view */
export const shownSession = (/** @type {import('./types.js').Context} */ ctx) =>
  ctx.uiSession.adapter.current.getSnapshot()?.key

/** @param {any} source one of DSH's stores @param {(snapshot: any) => unknown} holds */
export async function until(source, holds) {
  if (holds(source.getSnapshot())) return
  const { promise, resolve } = Promise.withResolvers()
  const stop = source.subscribe(() => holds(source.getSnapshot()) && resolve(null))
  await promise.finally(stop)
}

export const sleep = (/** @type {number} */ ms) => new Promise((done) => setTimeout(done, ms))

/** `crypto.randomUUID` is missing on a page served over plain HTTP from another machine. */
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join('-')
