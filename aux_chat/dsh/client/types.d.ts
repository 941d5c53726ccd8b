/** DSH ships no type declarations in its wheel, so its own objects are untyped. */
export type Context = any
export type Props = any
export type Translate = (key: string, values?: Record<string, unknown>) => string

/** What the host says of the plugin as a whole. */
export interface Status {
  commands: { name: string; internal: boolean }[]
  /** What the user should be told, such as that a key is unknown. */
  notices: string[]
  /** Why commands and routes are missing, if any are. */
  cause?: string
}

/** A side chat and the session that it was opened from. */
export interface ChatId {
  parentId: string
  auxId: string
}

/** A handoff that can still be cancelled or taken up again: see `Notice` in Python. */
export interface Notice {
  newSessionId: string
  state: 'waiting' | 'held' | 'failed'
  reason: string
  task: string
  error: string
  pack: string | null
}

/** What Python publishes about a side chat: see `Chats.publish`. */
export interface AuxView {
  parentId: string
  kept: boolean
  keeping: boolean
  closing: boolean
  hidden: boolean
  follows: boolean
  steps: number | null
  running: boolean
  question: string
  deniedCommands: string[]
  inherited: { form: 'full' | 'summary' | 'none'; entries: number; omitted: number }
  shared: { active: boolean; messages: number; reason?: string }
  warnings: string[]
}
