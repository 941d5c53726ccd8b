"""`aux-chat install` and `uninstall`. All changes are planned first, and then made or shown."""

from collections.abc import Sequence

import click

from aux_chat.cli import own_dsh, trial
from aux_chat.cli.plugins import call_hook
from aux_chat.host import running
from aux_chat.host.home import Change, Home, HomeError
from aux_chat.host.profile import Profile


class _CannotWorkError(HomeError):
    """The profile is for programs, and lacks what even recall needs."""


def install(names: Sequence[str], dsh: str | None, *, check: bool, dry_run: bool) -> None:
    """Installs in the named profiles, or in each that exists and in which the plugin can work."""
    home, changes, refusals = Home.of_user(), list[Change](), dict[str, HomeError]()
    profiles = [Profile(home.path, name) for name in names or home.profile_names() or ["web"]]
    for profile in profiles:
        try:
            planned = profile.plan_install()
            if planned and check and not dry_run:
                _prove(profile, _find(home, dsh))
            changes += planned
        except HomeError as error:
            refusals[profile.name] = error
    told = "\n".join(f"profile {name} was left as it is: {why}" for name, why in refusals.items())
    if len(refusals) == len(profiles):
        raise HomeError(told)
    _apply(changes, dry_run=dry_run)
    if any(names or not isinstance(each, _CannotWorkError) for each in refusals.values()):
        raise HomeError(told)
    if told:
        click.echo(f"Skipped: {told}", err=True)


def uninstall(names: Sequence[str], *, dry_run: bool) -> None:
    home = Home.of_user()
    if hosts := running.hosts(home.path):
        raise HomeError(
            f"a running DSH (process {hosts[0].pid}) is using the plugin; stop it first"
        )
    profiles = [Profile(home.path, name) for name in names or home.profile_names()]
    others = (Profile(home.path, name) for name in home.profile_names() if name not in names)
    # The plugins' files belong to the home, and serve whichever web app still has the plugin.
    is_still_used = names and any(each.has_plugin and each.app == "web" for each in others)
    of_plugins = [] if is_still_used else list(call_hook("plan_uninstall", home=home))
    planned = [*of_plugins, *(profile.plan_uninstall() for profile in profiles)]
    _apply([change for each in planned for change in each], dry_run=dry_run)


def _find(home: Home, given: str | None) -> own_dsh.Dsh:
    try:
        return own_dsh.find(home.path, given)
    except HomeError as error:
        raise HomeError(f"{error}. With only the desktop app, give --no-check") from None


def _prove(profile: Profile, dsh: own_dsh.Dsh) -> None:
    """Installs in a copy first, so that a DSH that would not start is never left that way."""
    with trial.copy_of(profile, install=True) as copy:
        try:
            found = trial.start(dsh, copy, trial.home_patches(profile))
        except trial.PluginError as error:
            refusal = HomeError if profile.app == "web" else _CannotWorkError
            raise refusal(f"the plugin does not work in {dsh}: {error}") from None
        except trial.StartError as error:
            cause = "with" if _starts_as_it_is(profile, dsh) else "even without"
            raise HomeError(
                f"{cause} the plugin, {dsh} does not start: {error}\n"
                "If that is not your DSH, name yours with --dsh, or skip this with --no-check."
            ) from None
    works = "recall works, but it has no web app" if "web-app" in found.missing else "it works"
    click.echo(f"Tried a copy of profile {profile.name} with {dsh}: {works}.")


def _starts_as_it_is(profile: Profile, dsh: own_dsh.Dsh) -> bool:
    with trial.copy_of(profile) as copy:
        for change in copy.plan_uninstall():
            change.make()
        return trial.keeps_running(dsh, copy, trial.home_patches(profile))


def _apply(changes: list[Change], *, dry_run: bool) -> None:
    for change in changes:
        try:
            if not dry_run:
                change.make()
        except OSError as error:
            raise HomeError(f"could not {change.description}: {error}") from None
        click.echo(f"{'Would' if dry_run else 'Done:'} {change.description}")
    if not dry_run or not changes:
        click.echo("Restart DSH if it is running." if changes else "Nothing to change.")
