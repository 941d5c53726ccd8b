"""`aux-chat selftest`: runs each plugin's checks on the real host, with a scripted model."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import click

from aux_chat.cli.plugins import call_hook
from aux_chat.testing import ScratchHost


def run() -> bool:
    """Prints each check, and returns whether all held."""
    verdicts: list[bool] = []
    hosts: list[ScratchHost] = []
    with ExitStack() as stack:

        def start_dsh(config: Mapping[str, object] | None = None) -> ScratchHost:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            hosts.append(stack.enter_context(ScratchHost(folder, config)))
            return hosts[-1]

        try:
            for checks in call_hook("selftest", start_dsh=start_dsh):
                for claim, holds, seen in checks:
                    click.echo(f"{'ok  ' if holds else 'FAIL'} {claim}: {seen}")
                    verdicts.append(holds)
        except Exception as error:
            if hosts:
                click.echo(f"The host printed:\n{hosts[-1].output}")
            click.echo(f"FAIL {type(error).__name__}: {error}")
            verdicts.append(False)
    passed = bool(verdicts) and all(verdicts)
    click.echo("selftest passed" if passed else "selftest failed")
    return passed
