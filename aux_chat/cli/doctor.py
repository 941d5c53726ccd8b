"""`aux-chat doctor`: what is installed, what the host has, and what to do about each problem."""

import json
import os
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import click

from aux_chat.channel import loading, report
from aux_chat.cli.web import own_home
from aux_chat.host.features import WITHOUT
from aux_chat.host.home import Home, HomeError
from aux_chat.host.profile import Profile
from aux_chat.testing import ScratchHost

Finding = tuple[str, str | None]
"""A line, and its fix if it is a problem."""


def run() -> bool:
    """Prints the findings, and returns whether all is well."""
    click.echo(f"dsh-aux-chat {version('dsh-aux-chat')}")
    homes = [Home.of_user().path]
    if not os.environ.get("DSH_HOME", "").strip():
        homes += [own_home(demo=False), own_home(demo=True)]
    sections = {f"DSH home {home}": list(_home(home)) for home in homes}
    if not any(map(report.load, homes)):
        sections["Not started yet, so tried on the bundled DSH"] = list(_scratch())
    for title, findings in sections.items():
        if findings:
            click.echo(f"\n{title}")
        for line, fix in findings:
            click.echo(f"  PROBLEM: {line}\n    Fix: {fix}" if fix else f"  {line}")
    return not any(fix for findings in sections.values() for _, fix in findings)


def _home(home: Path) -> Iterator[Finding]:
    for name in Home(home).profile_names():
        try:
            yield from _installation(Profile(home, name))
        except HomeError as error:
            yield str(error), "Correct the file."
    if last := report.load(home):
        yield f"As of its last start, {last.started}, with {last.python}:", None
        yield from _findings(last)
        yield f"log: {last.log_file}", None


def _installation(profile: Profile) -> Iterator[Finding]:
    if not profile.listed:
        return
    fix, record = f"Run `aux-chat install --profile {profile.name}`.", profile.record
    if not record:
        yield f"profile {profile.name} lists the plugin, but its files are gone", fix
    elif gone := [
        path for path in (record["python"], record["adapter"]) if not Path(path).exists()
    ]:
        yield f"profile {profile.name} needs {gone[0]}, which is gone", fix
    else:
        yield f"installed in profile {profile.name}", None


def _scratch() -> Iterator[Finding]:
    with tempfile.TemporaryDirectory() as folder, ScratchHost(Path(folder)) as host:
        if found := report.load(host.home):
            yield from _findings(found)
        else:
            yield f"the plugin did not start:\n{host.output}", "Install dsh-aux-chat again."
    yield "log: aux-chat/sidecar.log in the DSH home, once it has started", None


def _findings(last: report.Report) -> Iterator[Finding]:
    yield f"DSH version: {last.host_version or 'unknown'}", None
    for feature, consequence in WITHOUT.items():
        if feature in last.missing:
            yield (
                f"feature {feature} is missing: {consequence}",
                "Upgrade DSH, or use `aux-chat web`.",
            )
        else:
            yield f"feature {feature}: ok", None
    yield f"plugins loaded: {', '.join(last.loaded) or 'none'}", None
    known = {*last.loaded, *(problem.plugin for problem in last.problems)}
    for plugin in loading.installed():
        if plugin.name not in known:
            yield f"plugin {plugin.name} is installed here, but was not then", "Restart DSH."
    for problem in last.problems:
        yield f"plugin {problem.plugin} {problem.what}", problem.fix
    for plugin_name, config in last.config.items():
        yield f"config of {plugin_name}: {json.dumps(_masked(config), ensure_ascii=False)}", None


def _masked(config: object) -> object:
    """Hides what may be a credential, since this output ends up in bug reports."""
    if not isinstance(config, dict):
        return config
    secret = ("key", "password", "secret", "token")
    return {
        name: "…" if name.lower().endswith(secret) else _masked(value)
        for name, value in config.items()
    }
