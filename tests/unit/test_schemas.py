import json

import jsonschema
import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, validator

from aux_chat.cli import schemas

FOLDER = ROOT / "schemas"
STRUCTS = schemas.structs()

# JSON Schema takes 1.0 for an integer and msgspec does not, so whole floats are left out.
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.just(0.5) | st.text(max_size=300),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


def examples(name):
    return json.loads((FOLDER / "examples" / f"{name}.json").read_text(encoding="utf-8"))


def msgspec_accepts(name, value):
    try:
        msgspec.json.decode(json.dumps(value), type=STRUCTS[name])
    except msgspec.ValidationError:
        return False
    return True


def test_the_published_schemas_are_current(tmp_path):
    """If not, run `aux-chat schemas schemas`."""
    schemas.write(tmp_path)
    fresh, published = (
        {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.json")}
        for folder in (tmp_path, FOLDER)
    )
    assert published == fresh


@pytest.mark.parametrize("name", STRUCTS)
def test_a_schema_is_valid_and_both_validators_judge_its_examples_alike(name):
    jsonschema.Draft202012Validator.check_schema(validator(name).schema)
    for verdict, expected in (("valid", True), ("invalid", False)):
        assert examples(name)[verdict]
        for value in examples(name)[verdict]:
            assert validator(name).is_valid(value) is expected, value
            assert msgspec_accepts(name, value) is expected, value


@pytest.mark.parametrize("name", [name for name in STRUCTS if name.endswith("payload")])
@given(data=st.data())
def test_both_validators_agree_on_generated_payloads(name, data):
    valid = examples(name)["valid"]
    fields = st.sampled_from([*sorted({key for each in valid for key in each}), "unknown"])
    changed = data.draw(st.dictionaries(fields, JSON_VALUES | st.just("x" * 257), max_size=2))
    dropped = data.draw(st.sets(fields, max_size=1))
    payload = {**data.draw(st.sampled_from(valid)), **changed}
    payload = {key: value for key, value in payload.items() if key not in dropped}
    assert msgspec_accepts(name, payload) == validator(name).is_valid(payload)
