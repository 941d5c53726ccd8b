"""When a side chat's request shares its parent's history, and when it falls back to the mirror."""

import pytest
from support import PRO

HOUR = 3600


def obstacle(host, aux):
    """Asks a question, and returns why the request did not share, if it did not."""
    host.ask(aux, "Now?")
    shares = any(
        isinstance(part, dict) and part.get("type") == "Excerpt"
        for part in host.dsh.all[aux].layout["parts"]
    )
    shared = host.views(aux)["aux"]["shared"]
    assert shared["active"] is shares
    return shared.get("reason")


@pytest.mark.parametrize(
    ("field", "why"),
    [("settings", "model"), ("tools", "tools"), ("system_prompt", "system-prompt")],
)
def test_another_setup_falls_back_for_as_long_as_it_lasts(host, parent, field, why):
    aux = host.new_aux(parent)
    session = host.dsh.all[aux]
    usual = getattr(session, field)
    setattr(session, field, {**usual, "model": PRO} if field == "settings" else "another")
    assert obstacle(host, aux) == why
    setattr(session, field, usual)
    assert obstacle(host, aux) is None


@pytest.mark.parametrize(("tokens", "why"), [(600_000, None), (660_000, "context-full")])
def test_a_parent_near_compaction_is_not_shared(host, parent, tokens, why):
    host.fill_up(parent, tokens)
    aux = host.fork_blank(parent)
    assert host.init(aux, parent)["shared"].get("reason") == why
    assert obstacle(host, aux) == why


def test_a_chat_that_grows_near_compaction_stops_sharing_for_good(host, parent):
    aux, seen = host.new_aux(parent), []
    for tokens in (5000, 660_000, 5000):
        host.dsh.all[aux].tokens = tokens
        seen.append(obstacle(host, aux))
    assert seen == [None, "context-full", "context-full"]


def test_a_long_parent_that_has_gone_cold_is_not_shared(start_host):
    host = start_host({"mirrorMaxChars": 2000})
    short, long = host.new_session("Hello."), host.new_session(*["lorem ipsum " * 80] * 4)
    asked_early = host.new_aux(long, "Warm?")
    asked_late, rewarmed = host.new_aux(long), host.new_aux(long)
    host.skip(HOUR + 1)
    assert obstacle(host, asked_early) is None
    assert obstacle(host, asked_late) == "cold"
    assert obstacle(host, host.new_aux(short)) is None
    host.ask(long, "Warm again.")
    assert obstacle(host, rewarmed) is None


@pytest.mark.parametrize(
    ("cache", "minutes"),
    [
        ({}, 60),
        ({"api": "anthropic-messages"}, 5),
        ({"api": "anthropic-messages", "retention": "long"}, 60),
        ({"api": "openai-responses"}, 10),
    ],
)
def test_the_caches_lifetime_is_the_providers(start_host, cache, minutes):
    host = start_host({"mirrorMaxChars": 2000})
    parent = host.new_session(*["lorem ipsum " * 80] * 4)
    host.dsh.all[parent].cache = cache
    host.skip(60 * minutes - 10)
    assert obstacle(host, warm := host.new_aux(parent)) is None
    assert host.dsh.all[warm].layout["cacheOf"] == (parent if minutes == 10 else None)
    host.skip(20)
    assert obstacle(host, cold := host.new_aux(parent)) == "cold"

    host.ask(parent, "Warm again.")
    assert host.sync(cold)["shared"]["active"]
    assert obstacle(host, cold) is None


def test_it_holds_across_a_new_sidecar_until_it_is_turned_off(host, parent):
    aux = host.new_aux(parent, "One?")
    host.restart(host_too=False)
    assert obstacle(host, aux) is None
    host.config = {"sharePrefix": False}
    host.restart(host_too=False)
    assert obstacle(host, aux) == "off"


def test_no_timer_in_the_sidecar_ends_an_open_chat(host, parent):
    aux = host.new_aux(parent, "One?")
    for _ in range(48):
        host.skip(HOUR)
    assert obstacle(host, aux) is None
    assert host.reclaim(aux, parent)["reclaimed"]
