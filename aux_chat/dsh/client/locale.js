// All that the browser half says, as [English, Chinese].

/** @type {Record<string, [string, string]>} */
const TEXTS = {
  sideChat: ['Side chat', '侧聊'],
  open: ['Open a side chat', '打开侧聊'],
  openHint: ['question (optional)', '问题（可选）'],
  openDescription: [
    'Ask something aside, without changing this chat',
    '顺便问一句，不影响当前对话',
  ],
  unavailable: ['Side chat is unavailable in this DSH.', '侧聊在此 DSH 中不可用。'],
  unreadable: ['The answer could not be read: {text}', '无法读取返回内容：{text}'],
  connecting: ['Connecting…', '正在连接…'],
  retry: ['Try again', '重试'],
  ended: ['This side chat has ended.', '这个侧聊已结束。'],
  startNew: ['Start a new one', '新建侧聊'],
  closed: ['Side chat closed.', '侧聊已关闭。'],
  undo: ['Undo', '撤销'],
  notDeleted: ['The side chat is not deleted yet: {text}', '侧聊尚未删除：{text}'],
  keep: ['Keep', '保留'],
  keepHint: ['Make this an ordinary session', '转为普通会话'],
  kept: ['Kept as an ordinary session.', '已保留为普通会话。'],
  openKept: ['Open it', '打开'],
  quote: ['Quote', '引用'],
  quoteHint: ['Quote the text selected in the main chat', '引用主对话中选中的文字'],
  bringBack: ['Bring back', '带回'],
  bringBackHint: ['Add this answer to the main draft', '把这条回答加入主对话的草稿'],
  'has.shared': [
    'Sees the main chat as it was when opened ({n} messages).',
    '可见打开时的主对话（{n} 条消息）。',
  ],
  'has.all': [
    'Has a text copy of the main chat ({n} messages).',
    '带有主对话的文字副本（{n} 条消息）。',
  ],
  'has.latest': [
    'Has the last {n} messages of the main chat, not the {omitted} before.',
    '带有主对话最近 {n} 条消息，不含更早的 {omitted} 条。',
  ],
  'has.digest': [
    'Has only the start of the last {n} messages of the main chat.',
    '只带有主对话最近 {n} 条消息的开头。',
  ],
  'has.nothing': ['Has nothing from the main chat.', '没有继承主对话的内容。'],
  'why.off': ['Sharing is turned off.', '共享已关闭。'],
  'why.empty': ['It was empty.', '主对话当时为空。'],
  'why.unreadable': ['Its history could not be read.', '无法读取它的历史。'],
  'why.cold': ['It was idle too long to be cached.', '主对话闲置太久，缓存已失效。'],
  'why.context-full': ['All of it would not fit.', '上下文容纳不下全部内容。'],
  'why.model': ['The model or effort differs.', '模型或思考强度不同。'],
  'why.tools': ['The tools differ.', '工具不同。'],
  'why.system-prompt': ['The mode or system prompt differs.', '模式或系统提示不同。'],
  handOff: ['Hand off', '交接'],
  handOffHint: ['Carry on in a fresh session', '在新会话中继续'],
  drillHint: ['Show what a handoff would send', '查看交接会发送的内容'],
  'handoff.unavailable': ['Handoff is unavailable in this DSH.', '交接在此 DSH 中不可用。'],
  'handoff.waiting': ['Handing off when this turn ends.', '本轮结束后交接。'],
  'handoff.offer': ['The context is filling up.', '上下文快满了。'],
  'handoff.later': ['Not now', '暂不'],
  'handoff.pack': ['What the new session is told', '新会话将收到的内容'],
  'handoff.briefing': ['Briefing on the earlier work', '此前工作的简报'],
  'handoff.size': ['{n} characters', '{n} 字'],
  'handoff.failed': ['The handoff did not finish: {text}', '交接未完成：{text}'],
  'handoff.finish': ['Finish it', '完成交接'],
  'handoff.to': ['Continued in a new session.', '已在新会话中继续。'],
  'handoff.from': ['The session that this was handed off from', '交接前的会话'],
  'handoff.archived': ['The previous session is archived', '上一段会话已归档'],
  'handoff.openTo': ['Go there', '前往'],
  'handoff.openFrom': ['Previous', '上一段'],
}

/** As a slot's `locale` option, it redraws the component when the language changes. */
export const NAMESPACE = 'aux-chat'

/** @type {import('./types.js').Translate} */
export let t = (key) => key

/** @param {import('./types.js').Context} ctx */
export function registerTexts(ctx) {
  const [en, zh] = [0, 1].map((column) =>
    Object.fromEntries(Object.entries(TEXTS).map(([key, pair]) => [key, pair[column]])),
  )
  ctx.effect(() => ctx.locale.register(NAMESPACE, { en, zh }))
  t = ctx.locale.bind(NAMESPACE)
}
