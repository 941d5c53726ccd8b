/** DSH ships no type declarations in its wheel, so its own objects are untyped. */
export type Context = any
export type Agent = any
export type Session = any
export type HostMessage = any

/** Methods that the sidecar may call, by name. Their shapes are in aux_chat/host/. */
export type Methods = Record<string, (params: any) => unknown>

/** A session's model-visible history as of one log position. */
export interface Excerpt {
  sessionId: string
  throughSeq: number
  omit?: string[]
}

/** What Python decided beforehand about a session that a plugin has claimed. */
export interface Rule {
  plugin: string
  vital: boolean
  deniedCommands: Record<string, string>
  privateModel: boolean
  deniedTools: Record<string, string>
  section: { name: string; text: string } | null
  reads: Excerpt[]
  textOf: string[]
}

/** What the Python plugins declare. */
export interface Manifest {
  commands: {
    name: string
    maxInput: number
    description: string
    hint: string | null
    internal: boolean
    outlivesSession: boolean
  }[]
  routes: { name: string; maxInput: number; streams: boolean }[]
  tools: { name: string; description: string; parameters: object }[]
  events: string[]
  keywords: Record<string, string>
  allSteps: boolean
  notices: string[]
  cause: string | null
}
