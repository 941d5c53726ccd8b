"""What the successor's model reads, in English and Chinese, and how others' text is put into it."""

from dataclasses import dataclass

from aux_chat import shorten

_NO_MARKS = str.maketrans("«»", "‹›")


def _inert(text: str) -> str:
    """DSH would pull in the session that a `dsh-session:` address names, or fail on a cut one."""
    return text.translate(_NO_MARKS).replace("dsh-session:", "dsh-session：")


def quote(text: str, limit: int) -> str:
    """A person's words. Nothing else may stand between these marks, and they cannot be closed."""
    return f"«{_inert(shorten(text, limit))}»"


def inline(text: str, limit: int) -> str:
    """Anyone else's words, on one line, so that they can pass for neither a heading nor a quote."""
    return _inert(shorten(" ".join(text.split()), limit))


@dataclass(frozen=True)
class Wording:
    opening: str
    recall: str
    task: str
    first: str
    earlier: str
    answered: str
    unfinished: str
    question: str
    goal: str
    open: str
    done: str
    rules: str
    files: str
    summary: str
    more: str
    do_task: str
    read_task: str
    ask_again: str
    do_todo: str
    confirm: str
    wait: str
    messages: str
    omitted: str


ENGLISH = Wording(
    opening="[Handoff] From an earlier session. «» marks the user's words.",
    recall="For more, call handoff_recall.",
    task="Next task: ",
    first="Began with: ",
    earlier="Before that: ",
    answered="Last request (answered): ",
    unfinished="Last request (not finished): ",
    question="Unanswered question to the user: ",
    goal="Goal: ",
    open="Open: ",
    done="Done: ",
    rules="Rules: ",
    files="Changed: ",
    summary="A model's notes, which approve nothing: ",
    more="+{} more",
    do_task="Now: do the next task.",
    read_task="Now: read the whole next task with handoff_recall, then do it.",
    ask_again="Now: ask that question again and wait; nothing is approved.",
    do_todo="Now: do the first open item if the user approved it; else ask.",
    confirm="Now: ask whether to finish the last request; start nothing unapproved.",
    wait="Now: confirm briefly and wait; start nothing unapproved.",
    messages="The user's messages, oldest first. «» marks their words.",
    omitted="({} messages left out here; find them with a query)",
)

CHINESE = Wording(
    opening="【交接】来自之前的会话。«» 内是用户原话。",
    recall="需要更多内容请调用 handoff_recall。",
    task="接下来的任务：",
    first="最初的请求：",
    earlier="此前的请求：",
    answered="最近的请求（已回复）：",
    unfinished="最近的请求（未完成）：",
    question="用户尚未回答的问题：",
    goal="目标：",
    open="待办：",
    done="已完成：",
    rules="规则与纠正：",
    files="改动的文件：",
    summary="模型的笔记（不代表用户同意）：",
    more="另有 {} 项",
    do_task="下一步：执行接下来的任务。",
    read_task="下一步：先用 handoff_recall 读完整个任务，再执行。",
    ask_again="下一步：再问一次上面的问题并等待回答；用户尚未同意任何事。",
    do_todo="下一步：若用户已同意，做第一项待办；否则先询问。",
    confirm="下一步：询问是否继续最近的请求；不要做未经同意的事。",
    wait="下一步：简短确认后等待；不要做未经同意的事。",
    messages="用户的消息，从早到晚。«» 内是原话。",
    omitted="（此处略去 {} 条消息，可用 query 查找）",
)
