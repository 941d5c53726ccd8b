"""`selftest --live`, against a real inference server."""

import os
import re

import llama
import pytest
from support import cli, contents


@pytest.mark.timeout(900)
@pytest.mark.skipif("LLAMA" not in os.environ, reason="$LLAMA names no folder from .ci/llama")
def test_it_says_the_cost_and_then_measures_the_users_own_provider(tmp_path):
    with llama.users_home(tmp_path) as profile:
        before = contents(profile.folder)
        printed = cli("selftest", "--live", home=profile.home, stdin="y\n").stdout
    assert re.match(r"This sends about 8 requests, with about 11,000 input tokens", printed)
    assert "ok   a side question is read mostly from the provider's cache" in printed
    assert "ok   with a text copy of the history instead, more tokens are fresh" in printed
    # So small a model need not get it right.
    port, answer = re.search(r"a successor knows .* is ([0-9]+): (.+)", printed).groups()
    assert ("selftest passed" in printed) == (port in answer)
    assert contents(profile.folder) == before
    assert not (profile.home / "sessions").exists()
    processed = re.findall(
        r"prompt eval time .* / +([0-9]+) tokens", (tmp_path / "llama.log").read_text()
    )
    assert len(processed) == 8
    assert sum(map(int, processed)) < 11_000
