"""The `aux-chat` command. Each subcommand imports what it needs, so that all start quickly."""

import sys
from io import TextIOWrapper
from pathlib import Path
from typing import cast

import click


@click.group()
@click.version_option(package_name="dsh-aux-chat")
def main() -> None:
    """Side chats and handoffs for DeepSeek Harness (DSH)."""
    # Windows would write a file or a pipe in a code page that has no Chinese.
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="replace")


@main.command(context_settings={"ignore_unknown_options": True})
@click.option("--demo", is_flag=True, help="Use a scripted local model, which needs no API key.")
@click.option(
    "--patch",
    "patches",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A DSH patch file, applied after ours. It can set config on the row aux-chat.",
)
@click.argument("dsh_arguments", nargs=-1, type=click.UNPROCESSED)
def web(demo: bool, patches: tuple[str, ...], dsh_arguments: tuple[str, ...]) -> None:
    """Start DSH's web UI with the plugin.

    Other arguments, such as --port 8080 or --no-open, go to DSH. Sessions are kept in $DSH_HOME
    or, if that is not set, in a folder of our own.
    """
    from aux_chat.cli.web import become_host

    become_host(patches, dsh_arguments, demo=demo)


_profile_option = click.option(
    "--profile", default="web", show_default=True, help="The DSH profile."
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Only say what would change.")


@main.command()
@_profile_option
@_dry_run_option
def install(profile: str, dry_run: bool) -> None:
    """Add the plugin to your own DSH, in $DSH_HOME or else ~/.dsh."""
    from aux_chat.cli.install import install

    install(profile, dry_run=dry_run)


@main.command()
@_profile_option
@_dry_run_option
def uninstall(profile: str, dry_run: bool) -> None:
    """Take the plugin out of your own DSH. Your config and sessions stay."""
    from aux_chat.cli.install import uninstall

    uninstall(profile, dry_run=dry_run)


@main.command()
def doctor() -> None:
    """Show the host, its features, the plugins and their config, with a fix for each problem."""
    from aux_chat.cli.doctor import run

    raise SystemExit(0 if run() else 1)


@main.command()
def selftest() -> None:
    """Walk through every feature on a scratch DSH, and print what happens."""
    from aux_chat.cli.selftest import run

    raise SystemExit(0 if run() else 1)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def schemas(folder: Path) -> None:
    """Write the JSON Schemas of all commands, routes and tools to FOLDER."""
    from aux_chat.cli.schemas import write

    write(folder)
