// The one script that DSH loads. Anything thrown from here would replace the whole app with an
// error page, so it only fetches the real modules.

// @ts-expect-error: DSH's loader defines this.
window.__ModuleLoader__.load({
  id: 'dsh-aux-chat',
  factory: (/** @type {(name: string) => any} */ require) => ({
    inject: [],
    async apply(/** @type {import('./types.js').Context} */ ctx) {
      try {
        const { start } = await import(
          new URL('api/aux-chat/client/index.js', document.baseURI).href
        )
        start(ctx, require)
      } catch (error) {
        console.error('aux-chat: the browser half did not load', error)
      }
    },
  }),
})
