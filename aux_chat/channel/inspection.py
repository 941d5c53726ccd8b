"""Reads a plugin's source for two mistakes that would cost a user their words or their secrets."""

import ast
import inspect
import re
import textwrap
from collections.abc import Callable
from functools import cache
from importlib.metadata import EntryPoint
from importlib.util import find_spec
from pathlib import Path

_DEFINED = re.compile(rb"""(?:\bdef\s+|specname\s*=\s*["'])(\w+)""")


@cache
def never_returns(function: Callable[..., object]) -> bool:
    """Whether a function has no `return` at all, so that its None is no decision."""
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):
        return False
    is_def = isinstance(tree.body[0], ast.FunctionDef | ast.AsyncFunctionDef)
    return is_def and not any(isinstance(node, ast.Return) for node in ast.walk(tree))


def defined_names(plugin: EntryPoint) -> set[str]:
    """Returns the functions in a plugin's package, without running it: it has failed to load."""
    spec = find_spec(plugin.module.partition(".")[0])
    if spec is None:
        return set()
    folders = spec.submodule_search_locations
    files = [path for folder in folders or () for path in Path(folder).rglob("*.py")]
    if not folders and spec.has_location and spec.origin:
        files = [Path(spec.origin)]
    return {name.decode() for path in files for name in _DEFINED.findall(path.read_bytes())}
