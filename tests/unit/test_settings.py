from typing import Annotated, Literal

import msgspec
import pytest

from aux_chat import Payload, Refusal, label
from aux_chat.channel import config, settings
from aux_chat.channel.errors import SetupError
from aux_chat.side_chats.config import Config as AuxConfig
from handoff.config import Config as HandoffConfig

WHEN_FULL = ("handoff", "dryRun+autoTrigger")


class Retry(Payload):
    times: int = 3


class Theirs(Payload):
    greeting: Annotated[str, label("Greeting", "问候")] = "Hello"
    tone: Literal["plain", "warm"] = "plain"
    api_token: str = ""
    names: tuple[str, ...] = ()
    retry: Retry = msgspec.field(default_factory=Retry)


STRUCTS = {"aux": AuxConfig, "handoff": HandoffConfig, "theirs": Theirs}


def read(row):
    sections = config.split(row, list(STRUCTS), "aux")
    for name, struct in STRUCTS.items():
        sections[name].read(struct)
    return sections


def fields(sections):
    groups = settings.form(sections).groups
    return {tuple(field.id): field for group in groups for field in group.fields}


def edited(row, keys, value):
    return settings.edited(read(row), row, settings.Edit(keys, value))


@pytest.mark.parametrize(
    ("row", "unknown", "nearest"),
    [
        ({"mirrorMaxChar": 5}, ("mirrorMaxChar",), ("mirrorMaxChars",)),
        ({"dryRun": False}, ("dryRun",), ("handoff", "dryRun")),
        ({"handoff": {"read_only": True}}, ("handoff", "read_only"), ("readOnly",)),
        ({"Handoff": {"dryRun": False}}, ("Handoff",), ("handoff",)),
        (
            {"theirs": {"retry": {"time": 1}}},
            ("theirs", "retry", "time"),
            ("theirs", "retry", "times"),
        ),
        ({"removedPlugin": {"a": 1}}, ("removedPlugin",), None),
        ({"handoff": {"gatewayBase": "x"}}, ("handoff", "gatewayBase"), None),
    ],
)
def test_an_unknown_key_changes_nothing_is_named_and_can_be_removed(row, unknown, nearest):
    sections = read(row)
    assert [each.value for each in sections.values()] == [each() for each in STRUCTS.values()]
    assert [found for _, *found in config.unknown_keys(sections)] == [[unknown, nearest]]
    assert edited(row, unknown, None) == {}


def test_each_of_our_settings_has_a_plain_label_in_both_languages():
    ours = [field for keys, field in fields(read({})).items() if keys[0] != "theirs"]
    assert len(ours) == len(AuxConfig.__struct_fields__ + HandoffConfig.__struct_fields__) - 1
    assert [each.id for each in ours if not each.title["zh"]] == []


def test_any_plugins_struct_gets_a_form_that_shows_no_secret():
    shown = fields(read({"theirs": {"apiToken": "hunter2", "tone": "warm", "names": ["Ada"]}}))
    assert [
        (e.title["en"], e.kind, e.value) for keys, e in shown.items() if keys[0] == "theirs"
    ] == [
        ("Greeting", "text", "Hello"),
        ("Tone", "choice", 1),
        ("Api token", "secret", ""),
        ("Names", "json", '["Ada"]'),
        ("Times", "number", "3"),
    ]


@pytest.mark.parametrize(
    ("keys", "value", "stored"),
    [
        (("readOnly",), True, {"readOnly": True}),
        (("mirrorMaxChars",), " 5000 ", {"mirrorMaxChars": 5000}),
        (("mirrorMaxChars",), "", {}),
        (("handoff", "briefMaxChars"), "0", {"handoff": {"briefMaxChars": 0}}),
        (("handoff", "liveKeyword"), "", {"handoff": {"liveKeyword": ""}}),
        (("handoff", "device"), "null", {"handoff": {"device": "null"}}),
        (("handoff", "sandboxRoot"), "null", {"handoff": {"sandboxRoot": "null"}}),
        (("theirs", "names"), '["Ada"]', {"theirs": {"names": ["Ada"]}}),
        (("theirs", "retry", "times"), "5", {"theirs": {"retry": {"times": 5}}}),
        (WHEN_FULL, 1, {"handoff": {"dryRun": False}}),
        (WHEN_FULL, 2, {"handoff": {"dryRun": False, "autoTrigger": True}}),
    ],
)
def test_a_change_is_stored_under_the_documented_keys_and_can_be_reset(keys, value, stored):
    row = json_of(edited({}, keys, value))
    assert row == stored
    assert fields(read(row))[keys].is_set == bool(stored)
    assert edited(row, keys, None) == {}


def json_of(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def test_a_change_leaves_expressions_and_unknown_keys_as_they_are():
    stored = {"mirrorMaxChars": {"__jsExpr": "2 * 4000"}, "other": 1}
    sections = read({**stored, "mirrorMaxChars": 8000})
    edit = settings.Edit(("readOnly",), True)
    assert settings.edited(sections, stored, edit) == {**stored, "readOnly": True}


@pytest.mark.parametrize(
    ("keys", "value", "told"),
    [
        (("handoff", "triggerRatio"), "65", "<= 1"),
        (("handoff", "triggerRatio"), "nan", ">= 0"),
        (("mirrorMaxChars",), "many", "Expected `int`"),
        (("theirs", "names"), "Ada", "cannot be used"),
        (WHEN_FULL, 3, "no such option"),
        (("nothing",), True, "no setting nothing"),
    ],
)
def test_a_wrong_value_is_refused_with_its_cause(keys, value, told):
    with pytest.raises(Refusal, match=told):
        edited({}, keys, value)


def test_a_value_that_has_turned_a_plugin_off_can_be_corrected():
    row = {"mirrorMaxChars": "many"}
    sections = config.split(row, ["aux"], "aux")
    with pytest.raises(SetupError, match="mirrorMaxChars"):
        sections["aux"].read(AuxConfig)
    assert fields(sections)["mirrorMaxChars",].value == "many"
    assert settings.edited(sections, row, settings.Edit(("mirrorMaxChars",), None)) == {}
