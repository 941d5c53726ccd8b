"""What has gone wrong with which plugin: logged at once, and kept for `aux-chat doctor`."""

from collections.abc import Callable

import msgspec
from loguru import logger

_MAX_KEPT = 100


class Problem(msgspec.Struct, frozen=True):
    plugin: str
    what: str
    """Never holds chat text."""
    fix: str


class Problems:
    def __init__(self) -> None:
        self.found: dict[Problem, None] = {}
        self.on_new: Callable[[], None] = lambda: None

    def report(
        self,
        plugin: str,
        what: str,
        fix: str = "Update or uninstall it; the log has the details.",
        error: BaseException | None = None,
    ) -> None:
        problem = Problem(plugin, what, fix)
        is_new = problem not in self.found and len(self.found) < _MAX_KEPT
        if is_new or error:
            logger.opt(exception=error).error("plugin {} {}", plugin, what)
        if is_new:
            self.found[problem] = None
            self.on_new()

    def report_failure(self, plugin: str, where: str, error: BaseException) -> None:
        if isinstance(error, TimeoutError):
            self.report(plugin, f"did not finish in time in {where}")
        else:
            self.report(plugin, f"raised {type(error).__name__} in {where}", error=error)


problems = Problems()
"""One for the process, like the logger that it writes to."""
