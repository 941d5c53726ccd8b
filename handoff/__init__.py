"""Handoff: a fresh session that is briefed on the work, with nothing out of reach."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from aux_chat import App, hookimpl
from handoff import hookspecs

if TYPE_CHECKING:
    from aux_chat.testing import Check, LiveChecks, LiveHost, ScratchHost

HOOKSPECS = hookspecs


@hookimpl
def setup(app: App) -> None:
    from handoff.wiring import set_up  # The command line needs only the hooks here.

    set_up(app)


@hookimpl(specname="selftest")
def run_selftest(start_dsh: "Callable[..., ScratchHost]") -> "Iterable[Check]":
    from handoff.selftest import checks  # The sidecar has no use for the test kit.

    return checks(start_dsh)


@hookimpl
def live_selftest(start_dsh: "Callable[..., LiveHost]") -> "LiveChecks":
    from handoff.selftest import live_checks

    return live_checks(start_dsh)
