"""What a side chat's model is told, and what it may not do."""

from aux_chat import History, Message
from aux_chat.toolkit import defuse

NOTE = Message(
    "aux-chat-note",
    "<side-chat>This is a temporary side chat. Any history above is the user's main session, "
    "for reference only. The main task is not your job: do not continue it, and change files "
    "only if asked here. Answer the messages that follow. You cannot start subagents, "
    "workflows, schedules or goals.</side-chat>",
)
"""Added to each request and never logged, so that nothing of it outlasts the side chat."""

NEWS_KIND = "aux-chat-news"
RUNNING = "The main session is in the middle of a turn; the history above ends where it now is."
BEHIND = "The main session has gone on since the history above was taken. You cannot see that part."

KEPT_SEAM = "The user branched off here, to ask about the work above."
"""Takes the place of the mirror in a kept chat, whose log has the history itself."""
KEPT_NEWS = "The answers so far may predate the end of the work above."

DENIED_COMMANDS = {"goal": "A side chat is temporary, and so cannot have a goal."}

_LASTING_WORK = (
    "create_goal",
    "create_worktree",
    "interrupt_agent",
    "list_agents",
    "plugin_manager",
    "ralph",
    "schedule_create",
    "schedule_delete",
    "schedule_update",
    "send_message",
    "session_send_message",
    "spawn_teammate",
    "subagent",
    "subagent_fork",
    "team_task_create",
    "team_task_update",
    "update_goal",
    "workflow",
)

DENIED_TOOLS = dict.fromkeys(
    _LASTING_WORK,
    "This tool is not available in a side chat, which is deleted when it closes and so cannot "
    "start or steer lasting work. Answer without it, or suggest doing this in the main session.",
)
"""Denied when called, not hidden: a shorter tool list would miss the provider's cache."""

DENIED_UNATTENDED = DENIED_TOOLS | dict.fromkeys(
    ("ask_user_question", "exit_plan_mode"),
    "A program asked this question, and nobody can reply. Answer as well as you can.",
)


def what_is_newer(history: History) -> str:
    """Tells the model which part of the history it had not seen when it last answered."""
    moved = "The history above has been brought up to date since your last answer."
    if history.newer is None:
        return f"{moved} Your earlier answers may be out of date."
    start = defuse(" ".join(history.newer.start.split()), "side-chat")
    return (
        f"{moved} Its last {history.newer.count} messages, from the one that begins “{start}”, "
        "are newer than your earlier answers."
    )


def news(*sentences: str) -> str:
    told = " ".join(filter(None, sentences))
    return told and f"<side-chat>{told}</side-chat>"
