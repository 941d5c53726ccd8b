"""The process that the adapter starts. It lives until its input ends."""

import signal
import sys

import anyio
from loguru import logger

from aux_chat.channel.server import Server
from aux_chat.cli.plugins import new_loader
from aux_chat.host.link import Link
from aux_chat.host.records import Boot
from aux_chat.host.stdio import Stdio


def configure_logging(boot: Boot) -> None:
    # `diagnose` would print the values of variables, and with them chat text.
    logger.remove()
    logger.add(sys.stderr, level="WARNING", format="aux-chat: {message}", diagnose=False)
    try:
        logger.add(boot.log_file, level="INFO", rotation="2 MB", retention=2, diagnose=False)
    except OSError as error:
        logger.warning("cannot write the log: {}", error)
    logger.info("started in {}; the host lacks {}", boot.generation, sorted(boot.missing))


async def serve(stdio: Stdio) -> None:
    link = Link(stdio.write)
    loader, registry = new_loader()
    server = Server(link, registry, loader, configure_logging)
    await link.serve(stdio.lines(), server.methods)


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, but it is for the host to say when we stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    anyio.run(serve, Stdio())
