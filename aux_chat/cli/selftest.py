"""`aux-chat selftest`: runs each plugin's checks on the real host."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

import click

from aux_chat.cli import live
from aux_chat.cli.plugins import call_hook
from aux_chat.testing import Check, LiveChecks, ScratchHost

Config = Mapping[str, object] | None


class _Hosts(ExitStack):
    """Starts hosts for the checks, and stops them all at the end."""

    def __init__(self, make: Callable[[Path, Config], AbstractContextManager[ScratchHost]]) -> None:
        super().__init__()
        self._make = make
        self.latest: ScratchHost | None = None

    def start(self, config: Config = None) -> ScratchHost:
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self.latest = self.enter_context(self._make(folder, config))
        return self.latest


def run() -> bool:
    """Checks with a scripted model, and returns whether all held."""
    with _Hosts(ScratchHost) as hosts:
        return _report(call_hook("selftest", start_dsh=hosts.start), hosts)


def run_live(dsh: str | None, *, yes: bool) -> bool:
    """Checks with the user's own model, once they have seen what that costs."""
    profile = live.users_profile()
    with _Hosts(lambda folder, config: live.host(folder, config, profile, dsh)) as hosts:
        planned: list[LiveChecks] = list(call_hook("live_selftest", start_dsh=hosts.start))
        click.echo(
            f"This sends about {sum(each.requests for each in planned)} requests, with about "
            f"{sum(each.input_tokens for each in planned):,} input tokens in all, to the default "
            f"model of {profile.folder}. Tools from your own DSH plugins add to that. Each request "
            "asks for a few words. None of your sessions is read or changed."
        )
        if not yes:
            click.confirm("Go on?", abort=True)
        return _report((each.checks for each in planned), hosts)


def _report(groups: Iterable[Iterable[Check]], hosts: _Hosts) -> bool:
    verdicts: list[bool] = []
    try:
        for checks in groups:
            for claim, holds, seen in checks:
                click.echo(f"{'ok  ' if holds else 'FAIL'} {claim}: {seen}")
                verdicts.append(holds)
    except Exception as error:
        if hosts.latest:
            click.echo(f"The host printed:\n{hosts.latest.output}")
        click.echo(f"FAIL {type(error).__name__}: {error}")
        verdicts.append(False)
    passed = bool(verdicts) and all(verdicts)
    click.echo("selftest passed" if passed else "selftest failed")
    return passed
