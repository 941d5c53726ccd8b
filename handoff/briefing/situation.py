"""Where things stand at a handoff, besides what the logs say."""

from dataclasses import dataclass, field

from aux_chat import Todo


@dataclass(frozen=True)
class Files:
    """Whole paths, relative to the session's directory if they lie in it. The latest come first."""

    branch: str = ""
    changed: list[str] = field(default_factory=list)
    """Changed since the work began, by any means, and still there."""
    uncommitted: list[str] = field(default_factory=list)
    gone: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Situation:
    directory: str = ""
    files: Files = field(default_factory=Files)
    todos: list[Todo] = field(default_factory=list)
    goal: str = ""
    running: list[str] = field(default_factory=list)
    """Subagents, jobs and schedules, each with its kind and id."""
    memory_root: str = ""
    sections: list[str] = field(default_factory=list)
    """From other plugins."""

    @property
    def open_todos(self) -> list[str]:
        """Those in progress come first."""
        todos = sorted(self.todos, key=lambda todo: todo.status != "in_progress")
        return [todo.content for todo in todos if todo.status != "completed"]

    @property
    def done_todos(self) -> list[str]:
        return [todo.content for todo in self.todos if todo.status == "completed"]
