"""The errors that callers are meant to read."""


class Refusal(Exception):  # noqa: N818
    """Ends a command, route or tool with `aux-chat/<code>: <reason>`."""

    def __init__(self, code: str, reason: str, /, *, status: int = 400, **details: object) -> None:
        super().__init__(f"aux-chat/{code}: {reason}")
        self.code = code
        self.reason = reason
        self.status = status
        """The HTTP status, where a route answers."""
        self.details = details
        """Further fields of a route's reply."""


class SetupError(Exception):
    """A plugin cannot be loaded, and the message says all there is to know."""
