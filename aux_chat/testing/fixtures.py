"""pytest fixtures for plugin authors. Every plugin installed in this Python is loaded."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import Any

import pytest

from aux_chat.testing.model import ScriptedModel
from aux_chat.testing.scratch import ScratchHost


@pytest.fixture
def start_dsh(tmp_path: Path) -> Iterator[Callable[..., ScratchHost]]:
    """Starts a real DSH with the given config for the `aux-chat` row, and stops it afterwards."""
    numbers = count()
    with ExitStack() as hosts:

        def start(
            config: Mapping[str, object] | None = None,
            kind: type[ScratchHost] = ScratchHost,
            **options: Any,
        ) -> ScratchHost:
            # Users' paths have spaces and Chinese in them.
            return hosts.enter_context(kind(tmp_path / f"主机 {next(numbers)}", config, **options))

        yield start


@pytest.fixture
def dsh(start_dsh: Callable[..., ScratchHost]) -> ScratchHost:
    """A real DSH with the default config."""
    return start_dsh()


@pytest.fixture
def scripted_model(dsh: ScratchHost) -> ScriptedModel:
    """The model that `dsh` talks to."""
    return dsh.model
