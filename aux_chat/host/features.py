"""What not every DSH has, and what we do without it. The probes are in `dsh/host/internals.js`."""

from typing import Literal

Feature = Literal[
    "answer-when-gone",
    "drop-cache",
    "move-jobs",
    "move-schedules",
    "plugin-records",
    "private-model",
    "read-stored-log",
    "restore-session",
    "rewrite-log",
    "stop-agent",
    "tool-history",
    "unarchive",
    "web-app",
]

WITHOUT: dict[Feature, str] = {
    "answer-when-gone": "a retried /aux-end gets the host's session/not-found",
    "drop-cache": "the host's cached outline of a side chat outlasts it",
    "move-jobs": "background jobs stay with a session that is handed off",
    "move-schedules": "schedules stay with a session that is handed off",
    "plugin-records": "the page cannot hide side chats or follow a handoff, and recall ends at one",
    "private-model": "a model that is chosen in a side chat becomes the default",
    "read-stored-log": "other sessions wait while a closed session's log is first read",
    "restore-session": "a parent's history cannot be read back after a reload",
    "rewrite-log": "a side chat cannot be kept",
    "stop-agent": "a closed side chat is deleted only at the next start",
    "tool-history": "side chats get the mirror instead of the shared history",
    "unarchive": "side chats stay visible in the sidebar",
    "web-app": "there are no side chats or handoffs; recall works",
}


def describe_lack(feature: Feature) -> str:
    return f"This DSH lacks {feature}, so {WITHOUT[feature]}."
