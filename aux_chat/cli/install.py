"""`aux-chat install` and `uninstall`. All changes are planned first, and then made or shown."""

from collections.abc import Callable

import click

from aux_chat.cli.plugins import call_hook
from aux_chat.host.home import Change, Home, HomeError
from aux_chat.host.profile import Profile


def install(profile: str, *, dry_run: bool) -> None:
    _apply(lambda home: Profile(home.path, profile).plan_install(), dry_run=dry_run)


def uninstall(profile: str, *, dry_run: bool) -> None:
    def plan(home: Home) -> list[Change]:
        of_plugins = [change for each in call_hook("plan_uninstall", home=home) for change in each]
        return [*of_plugins, *Profile(home.path, profile).plan_uninstall()]

    _apply(plan, dry_run=dry_run)


def _apply(plan: Callable[[Home], list[Change]], *, dry_run: bool) -> None:
    try:
        changes = plan(Home.of_user())
    except HomeError as error:
        raise click.ClickException(str(error)) from None
    for change in changes:
        try:
            if not dry_run:
                change.make()
        except OSError as error:
            raise click.ClickException(f"could not {change.description}: {error}") from None
        click.echo(f"{'Would' if dry_run else 'Done:'} {change.description}")
    if not dry_run or not changes:
        click.echo("Restart DSH if it is running." if changes else "Nothing to change.")
