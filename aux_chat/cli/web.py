"""`aux-chat web`: this process turns into the bundled DSH."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from aux_chat.host import launch
from aux_chat.host.home import Home
from aux_chat.host.profile import Profile


def become_host(patches: Sequence[str], dsh_arguments: Sequence[str], *, demo: bool) -> None:
    launch.bundled()  # This fails first, and clearly, on a system that has none.
    is_ours = demo or not os.environ.get("DSH_HOME", "").strip()
    home = Home.bundled(demo=demo) if is_ours else Home.of_user()
    if is_ours:
        click.echo(f"aux-chat: using {home.path}", err=True)
    os.environ.update(launch.environment(home.path))
    ours = _load_plugin(Profile(home.path, "web"), is_ours=is_ours)
    if demo:
        from aux_chat.demo import prepare

        os.environ.update(launch.APART)
        os.environ.update(launch.model_environment(prepare(home)))
        ours.append(launch.DEMO_PATCH)

    import deepseek_harness_runtime

    sys.argv[1:] = [*launch.web_arguments(*ours, *patches), *dsh_arguments]
    deepseek_harness_runtime.main()


def _load_plugin(profile: Profile, *, is_ours: bool) -> list[Path]:
    """Returns the patches that load the plugin. A profile of the user's own is not changed.

    Elsewhere the plugin is installed, because DSH can store settings only for one that is.
    """
    if is_ours or not profile.exists:
        for change in profile.plan_install(switch_on=not profile.has_plugin):
            change.make()
    if not profile.has_plugin:
        return [launch.UNINSTALLED_PATCH]
    if not profile.is_on:
        click.echo("aux-chat: the plugin is switched off in DSH's plugin page", err=True)
    return []
