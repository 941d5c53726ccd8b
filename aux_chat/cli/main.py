"""The `aux-chat` command. Each subcommand imports what it needs, so that all start quickly."""

import sys
from io import TextIOWrapper
from pathlib import Path
from typing import cast

import click

from aux_chat.host.home import HomeError


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except HomeError as error:
            raise click.ClickException(str(error)) from None


@click.group(cls=_Group)
@click.version_option(package_name="dsh-aux-chat")
def main() -> None:
    """Side chats and handoffs for DeepSeek Harness (DSH)."""
    # Windows would write a file or a pipe in a code page that has no Chinese.
    for stream in (sys.stdout, sys.stderr):
        cast(TextIOWrapper, stream).reconfigure(encoding="utf-8", errors="replace")


@main.command(context_settings={"ignore_unknown_options": True})
@click.option(
    "--demo", is_flag=True, help="Show a ready session, with a scripted model and no API key."
)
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
    or, if that is not set, in a folder of our own. The demo always has its own.
    """
    from aux_chat.cli.web import become_host

    become_host(patches, dsh_arguments, demo=demo)


_session_option = click.option(
    "--session", metavar="ID", help="By default, the latest session of the current directory."
)
_url_option = click.option(
    "--url",
    envvar="AUX_CHAT_URL",
    help="The URL that DSH prints, with its token. By default, the DSH that runs on this machine.",
)
_json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@main.command()
@click.argument("question", nargs=-1)
@_session_option
@click.option(
    "--write", is_flag=True, help="Give it the session's permissions, not read-only ones."
)
@_json_option
@_url_option
def ask(
    question: tuple[str, ...], session: str | None, write: bool, as_json: bool, url: str | None
) -> None:
    """Ask about a session, without adding anything to it.

    Text on standard input is added to the QUESTION. The side chat is deleted afterwards.
    """
    from aux_chat.cli import remote

    remote.ask(" ".join(question), session, url, write=write, as_json=as_json)


@main.command()
@click.argument("task", nargs=-1)
@_session_option
@click.option("--print", "only_print", is_flag=True, help="Only print what would be sent.")
@_json_option
@_url_option
def handoff(
    task: tuple[str, ...], session: str | None, only_print: bool, as_json: bool, url: str | None
) -> None:
    """Hand a session off to a fresh one, with TASK as the next thing to do."""
    from aux_chat.cli import remote

    run = remote.print_handoff if only_print else remote.hand_off
    run(" ".join(task), session, url, as_json=as_json)


@main.command()
@click.option("--all", "everywhere", is_flag=True, help="List those of every directory.")
@_json_option
@_url_option
def sessions(everywhere: bool, as_json: bool, url: str | None) -> None:
    """List the sessions of the current directory, the latest first."""
    from aux_chat.cli import remote

    remote.list_sessions(url, everywhere=everywhere, as_json=as_json)


_profile_option = click.option(
    "--profile", "profiles", multiple=True, help="A DSH profile. By default, each that exists."
)
_dsh_option = click.option(
    "--dsh", metavar="PROGRAM", help="Your DSH, if it is not found by itself."
)
_dry_run_option = click.option("--dry-run", is_flag=True, help="Only say what would change.")


@main.command()
@_profile_option
@_dsh_option
@click.option("--no-check", is_flag=True, help="Do not try first whether DSH still starts.")
@_dry_run_option
def install(profiles: tuple[str, ...], dsh: str | None, no_check: bool, dry_run: bool) -> None:
    """Add the plugin to your own DSH, in $DSH_HOME or else ~/.dsh."""
    from aux_chat.cli.install import install

    install(profiles, dsh, check=not no_check, dry_run=dry_run)


@main.command()
@_profile_option
@_dry_run_option
def uninstall(profiles: tuple[str, ...], dry_run: bool) -> None:
    """Take the plugin out of your own DSH. Your config and sessions stay."""
    from aux_chat.cli.install import uninstall

    uninstall(profiles, dry_run=dry_run)


@main.command()
@_dsh_option
def doctor(dsh: str | None) -> None:
    """Try each installation as it is now, and give a fix for each problem."""
    from aux_chat.cli.doctor import run

    raise SystemExit(0 if run(dsh) else 1)


@main.command()
@click.option(
    "--live", is_flag=True, help="Measure your own model and provider. This costs tokens."
)
@click.option("--yes", is_flag=True, help="With --live, do not ask before spending.")
@_dsh_option
def selftest(live: bool, yes: bool, dsh: str | None) -> None:
    """Walk through every feature on a scratch DSH, and print what happens."""
    from aux_chat.cli import selftest

    raise SystemExit(0 if (selftest.run_live(dsh, yes=yes) if live else selftest.run()) else 1)


@main.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def schemas(folder: Path) -> None:
    """Write the JSON Schemas of all commands, routes and tools to FOLDER."""
    from aux_chat.cli.schemas import write

    write(folder)
