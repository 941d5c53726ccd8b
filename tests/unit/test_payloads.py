import json
from typing import Any

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aux_chat import Refusal
from aux_chat.channel.payloads import MAX_BYTES, MAX_DEPTH, check_size, parse_line


def test_the_depth_limit_is_exact():
    assert parse_line("[" * MAX_DEPTH + "]" * MAX_DEPTH, Any)
    with pytest.raises(Refusal, match="levels deep"):
        parse_line("[" * (MAX_DEPTH + 1) + "]" * (MAX_DEPTH + 1), Any)


def test_the_size_limit_is_exact():
    text = "x" * (MAX_BYTES - 2)
    assert check_size(f' "{text}"')
    with pytest.raises(Refusal, match="1 MiB"):
        check_size(f' "{text}x"')


def test_spacing_and_a_line_end_around_the_payload_are_ignored():
    assert parse_line('\t {"a": 1} \r\n', Any) == {"a": 1}


@given(st.text(alphabet='[]{}"\\ a\n', min_size=80))
def test_brackets_inside_strings_are_not_nesting(text):
    assert parse_line(json.dumps({"a": text}), Any) == {"a": text}


@given(st.text(alphabet='[]{}"\\:,1 ud8'))
def test_any_input_is_read_or_refused(text):
    try:
        outcome = parse_line(text, Any)
    except Refusal as refusal:
        outcome = refusal
    if isinstance(outcome, Refusal):
        assert outcome.code == "bad-payload"
    else:
        assert outcome == json.loads(text)
