"""`aux-chat doctor`: tries each installation as it is now, and gives a fix for each problem."""

import json
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import click
import httpx

from aux_chat.channel import config, loading, report
from aux_chat.cli import own_dsh, trial
from aux_chat.client import Client, ClientError
from aux_chat.host import launch, running
from aux_chat.host.features import WITHOUT
from aux_chat.host.home import Home, HomeError
from aux_chat.host.profile import Profile

Finding = tuple[str, str | None]
"""A line, and its fix if it is a problem."""


def run(dsh: str | None) -> bool:
    """Prints the findings, and returns whether all is well."""
    click.echo(f"dsh-aux-chat {version('dsh-aux-chat')}")
    is_well = True
    for title, findings in _sections(dsh):
        click.echo(f"\n{title}")
        for line, fix in findings:
            click.echo(f"  PROBLEM: {line}\n    Fix: {fix}" if fix else f"  {line}")
            is_well = is_well and not fix
    return is_well


def _sections(dsh: str | None) -> Iterator[tuple[str, Iterator[Finding]]]:
    homes, is_in_use = Home.candidates(), False
    for home in homes:
        for host in running.hosts(home.path):
            is_in_use = True
            yield f"The DSH that is running on {home.path}", _running(home, host)
        for name in home.profile_names():
            profile = Profile(home.path, name)
            try:
                if not profile.has_plugin:
                    continue
                findings = _installed(profile, dsh, is_ours=home != homes[0])
            except HomeError as error:
                findings = iter([(str(error), "Correct the file.")])
            is_in_use = True
            yield f"Profile {name} in {home.path}", findings
    if not is_in_use:
        yield "It is in no profile, so it was tried as `aux-chat web` runs it", _bundled(homes[0])


def _running(home: Home, host: running.Running) -> Iterator[Finding]:
    if host.url:
        try:
            with Client(host.url) as client:
                client.check_plugin()
        except httpx.HTTPError as error:
            yield f"it could not be asked ({error}), so this is from its start", None
        except ClientError as error:
            yield error.reason, "See the findings below, and then restart DSH."
            return
    if found := report.load(home.path, web_app=bool(host.url)):
        yield f"sidecar started {found.started}, with {found.python}", None
        yield from _findings(found)
        yield f"log: {found.log_file}", None


def _installed(profile: Profile, dsh: str | None, *, is_ours: bool) -> Iterator[Finding]:
    fix = f"Run `aux-chat install --profile {profile.name}`."
    if is_ours:  # `aux-chat web` renews this install at each start.
        yield from _bundled(Home(profile.home))
    elif not (record := profile.record):
        yield "it lists the plugin, but its files are gone", fix
    elif gone := [record[key] for key in ("python", "adapter") if not Path(record[key]).exists()]:
        yield f"it needs {gone[0]}, which is gone", fix
    elif profile.is_on:
        yield f"installed in profile {profile.name}", None
        try:
            yield from _tried(profile, own_dsh.find(profile.home, dsh), reinstall=False)
        except HomeError as error:
            fix = "Name your DSH, or start it and ask again while it runs."
            yield f"it could not be tried: {error}", None if running.hosts(profile.home) else fix
    if not profile.is_on:
        yield "the plugin is switched off", "Switch it on in DSH's plugin page."


def _bundled(home: Home) -> Iterator[Finding]:
    try:
        dsh = own_dsh.Dsh(tuple(launch.bundled()))
    except HomeError as error:
        yield str(error), "Run `aux-chat install`."
    else:
        yield from _tried(Profile(home.path, "web"), dsh, reinstall=True)


def _tried(profile: Profile, dsh: own_dsh.Dsh, *, reinstall: bool) -> Iterator[Finding]:
    with trial.copy_of(profile, install=reinstall) as copy:
        try:
            found = trial.start(dsh, copy, trial.home_patches(profile))
        except trial.StartError as error:
            yield f"{dsh} does not start: {error}", "Mend what it names, or give --dsh."
        except trial.PluginError as error:
            yield (
                f"the plugin does not start in {dsh}: {error}",
                "Install dsh-aux-chat again with pip, and run `aux-chat install`.",
            )
        else:
            yield f"started a copy with {dsh} and {found.python}", None
            yield from _findings(found)
    yield f"log: {Home(profile.home).own_dir / 'sidecar.log'}", None


def _findings(found: report.Report) -> Iterator[Finding]:
    yield f"DSH version: {found.host_version or 'unknown'}", None
    if "web-app" in found.missing:
        yield f"this profile has no web app, so {WITHOUT['web-app']}", None
    else:
        for feature, consequence in WITHOUT.items():
            if feature in found.missing:
                fix = "Upgrade DSH, or use `aux-chat web`."
                yield f"feature {feature} is missing: {consequence}", fix
            else:
                yield f"feature {feature}: ok", None
    yield f"plugins loaded: {', '.join(found.loaded) or 'none'}", None
    known = {*found.loaded, *(problem.plugin for problem in found.problems)}
    for plugin in loading.installed():
        if plugin.name not in known:
            fix = "Restart DSH. If it uses another Python, run `aux-chat install` first."
            yield f"plugin {plugin.name} is installed here, but DSH has not loaded it", fix
    for problem in found.problems:
        yield f"plugin {problem.plugin} {problem.what}", problem.fix
    for name, values in found.config.items():
        yield f"config of {name}: {json.dumps(_masked(values), ensure_ascii=False)}", None


def _masked(values: object) -> object:
    """Hides what may be a credential, since this output ends up in bug reports."""
    if not isinstance(values, dict):
        return values
    return {key: "…" if config.is_secret(key) else _masked(each) for key, each in values.items()}
