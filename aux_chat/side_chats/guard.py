"""What a side chat's model is told, and what it may not do."""

from aux_chat import Message

NOTE = Message(
    "aux-chat-note",
    "<side-chat>This is a temporary side chat. Any history above is the user's main session, "
    "for reference only. The main task is not your job: do not continue it, and change files "
    "only if asked here. Answer the messages that follow. You cannot start subagents, "
    "workflows, schedules or goals.</side-chat>",
)
"""Added to each request and never logged, so that nothing of it outlasts the side chat."""

_LASTING_WORK = (
    "create_goal",
    "create_worktree",
    "interrupt_agent",
    "list_agents",
    "ralph",
    "schedule_create",
    "schedule_delete",
    "schedule_update",
    "send_message",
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
