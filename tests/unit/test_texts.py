"""Keeps what the page knows in step with what Python says."""

import ast
import json
import re

import pytest
from support import ROOT

from aux_chat.cli import schemas
from aux_chat.toolkit import CONSTANTS

CLIENT = ROOT / "aux_chat" / "dsh" / "client"
FAILURES = json.loads((CLIENT / "failures.json").read_bytes())
TEXTS = json.loads((CLIENT / "texts.json").read_bytes())
PUT_TOGETHER = ("Configuration for", "Expected `", "that value cannot be used: Expected")
PUT_TOGETHER += ("plugin {0} is off: bad config",)
"""DSH or msgspec words these, or they join two messages. Browser tests show them."""


def strings_in(source):
    """Yields each string in Python source, with `{}` for each value in it."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.JoinedStr):
            yield "".join(e.value if isinstance(e, ast.Constant) else "{}" for e in node.values)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def test_each_message_that_the_page_translates_is_still_said():
    python = (path for name in ("aux_chat", "handoff") for path in (ROOT / name).rglob("*.py"))
    said = {text for path in python for text in strings_in(path.read_text(encoding="utf-8"))}
    adapter = "".join(path.read_text(encoding="utf-8") for path in CLIENT.parent.glob("host/*.js"))
    adapter = re.sub(r"\$\{[\w.]+}", "{}", adapter).replace("\\`", "`")
    templates = (
        re.sub(r"\{\d}", "{}", key) for key in FAILURES if not key.startswith(PUT_TOGETHER)
    )
    # Some steps put their own words in front of the host's.
    unsaid = [each for each in templates if not {each, each.removesuffix(": {}")} & said]
    assert [each for each in unsaid if each not in adapter] == []


@pytest.mark.parametrize("texts", [FAILURES, TEXTS], ids=["failures", "texts"])
def test_each_text_is_in_chinese_and_uses_only_values_that_it_gets(texts):
    for key, text in texts.items():
        given = set(re.findall(r"\{\w+}", key if texts is FAILURES else text["en"]))
        assert re.search("[\u4e00-\u9fff]", text["zh"]), key
        assert set(re.findall(r"\{\w+}", "".join(text.values()))) <= given, key


def test_the_adapter_reserves_every_command_of_ours():
    commands = [each for each in schemas.endpoints() if each.kind == "command"]
    for key, internal in (("typedCommands", False), ("internalCommands", True)):
        assert CONSTANTS[key] == sorted(each.name for each in commands if each.internal == internal)
