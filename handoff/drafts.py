"""Who is in the middle of typing, as their pages have reported it."""

import time

EXPIRES_AFTER_SECONDS = 15
"""Pages repeat a report every five seconds, so one that has closed blocks nothing for long."""


class Drafts:
    def __init__(self) -> None:
        self._until: dict[tuple[str, str], float] = {}

    def report(self, session_id: str, window_id: str, *, has_draft: bool) -> None:
        """A report with no session is about all of them."""
        now = time.monotonic()
        self._until[session_id, window_id] = now + EXPIRES_AFTER_SECONDS * has_draft
        self._until = {key: until for key, until in self._until.items() if until > now}

    def exists_in(self, session_id: str) -> bool:
        now = time.monotonic()
        return any(
            about in ("", session_id) and until > now for (about, _), until in self._until.items()
        )
