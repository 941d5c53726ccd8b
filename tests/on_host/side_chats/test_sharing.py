import json

import pytest
from scripted_openai import ScriptedOpenAI
from support import PRO

from aux_chat.testing import Reply, wait_for

MIRROR = "<main-session"


def shares(host, aux, parent_prompt):
    prompt = host.last_prompt(aux)
    return prompt.startswith(parent_prompt) and MIRROR not in prompt


def reason(host, aux):
    return host.projections(aux)["auxChat"]["aux"]["shared"].get("reason")


@pytest.fixture(scope="module")
def project(host, tmp_path_factory):
    """A workspace whose sessions are sent an AGENTS.md and a skill list."""
    folder = tmp_path_factory.mktemp("project")
    (folder / "AGENTS.md").write_text("Use tabs. " * 300)
    skill = folder / ".agents" / "skills" / "deploy"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\nname: deploy\ndescription: Ships it\n---\nShip.")
    return folder


@pytest.mark.parametrize("chars", [100_000, 1_000_000])
def test_the_first_question_extends_the_parents_last_request(host, chars):
    parent, facts = host.filled_session(chars)
    aux = host.fork_blank(parent)
    shared = host.init(aux, parent)["shared"]
    host.ask(aux, "Q?")
    cached, prompt = host.last_prompt(parent), host.last_prompt(aux)
    assert prompt.startswith(cached)
    assert all(fact in prompt for fact in facts)
    last_answer, *added = prompt.removeprefix(cached).splitlines()
    assert facts[-1] in last_answer
    assert len("".join(added)) - len("Q?") <= 950
    assert (shared["active"], shared["messages"]) == (True, len(facts))


def test_standing_context_is_sent_again_only_when_it_differs(host, project):
    parent = host.create_session(project)
    host.ask(parent, "Hello.")
    aux = host.new_aux(parent, "One?")
    for text in ("Instructions from: AGENTS.md", "<available_skills>", "Current runtime context."):
        assert host.last_prompt(aux).count(text) == 1

    for preset in ("read-only", "workspace-write"):
        host.execute(aux, f"/permission {preset}")
        before = host.last_prompt(aux)
        host.ask(aux, "And now?")
        assert f"file policy: {preset}" in host.last_prompt(aux).removeprefix(before)
        assert shares(host, aux, before)

    (project / "AGENTS.md").write_text("Use spaces.")
    assert "Use spaces." in host.last_prompt(host.new_aux(parent, "Which?"))


def test_it_holds_through_tool_calls_and_follow_ups_and_nothing_leaks(host, parent):
    cached, aux = host.last_prompt(parent), host.new_aux(parent)
    host.ask(parent, "Parent, later.")
    host.model.queue(aux, Reply(calls=[("glob", {"pattern": "*.md"})]))
    host.ask(aux, "Aside, first.")
    host.ask(aux, "Aside, second.")
    host.ask(parent, "Parent, last.")
    for request in host.model.requests(aux):
        assert request.prompt.startswith(cached)
        cached = request.prompt
    assert "Parent, la" not in cached
    assert "Aside" not in json.dumps(host.events(parent))


def test_it_holds_while_the_parent_waits_for_its_model(host, parent):
    with host.mid_turn(parent, "Refactor the parser."):
        aux = host.new_aux(parent, "What is it doing?")
        assert shares(host, aux, host.last_prompt(parent))


def test_it_holds_while_the_parent_is_inside_a_tool_call(host, parent):
    question = {"questions": [{"id": "q", "question": "Blue or green?"}]}
    calls = [("glob", {"pattern": "*.md"}), ("ask_user_question", question)]
    host.model.queue(parent, Reply("I must ask.", calls))
    host.prompt(parent, "Paint it.")
    wait_for(lambda: len(host.events(parent, "tool/call")) == 2)
    aux = host.new_aux(parent, "What is it asking?")
    assert shares(host, aux, host.last_prompt(parent))
    assert "Blue or green?" in host.last_prompt(aux)
    host.rpc("session/cancel", request={"sessionId": parent})


def test_it_holds_with_a_compacted_parent(host):
    parent, facts = host.filled_session(60_000, turns=5)
    early, cached = host.new_aux(parent), host.last_prompt(parent)
    host.model.queue(parent, Reply("The gist so far."))
    host.execute(parent, "/compact")
    host.ask(parent, "Go on.")
    late = host.new_aux(parent, "So?")
    host.ask(early, "So?")
    assert shares(host, late, host.last_prompt(parent))
    assert "The gist so far." in host.last_prompt(late)
    assert facts[0] not in host.last_prompt(late)
    assert shares(host, early, cached)


def test_it_holds_where_the_mirror_is_only_a_digest(host):
    parent, facts = host.filled_session(400_000, turns=1)
    aux = host.fork_blank(parent)
    assert host.init(aux, parent)["downgrade"] == "summary"
    host.ask(aux, "So?")
    assert shares(host, aux, host.last_prompt(parent))
    assert facts[-1] in host.last_prompt(aux)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda host, aux: host.select_model(aux, PRO), "model"),
        (lambda host, aux: host.select_model(aux, {**PRO, "model": "deepseek-flash"}), "model"),
        (lambda host, aux: host.execute(aux, "/plan"), "system-prompt"),
    ],
    ids=["model", "effort", "plan mode"],
)
def test_another_setup_falls_back_to_the_mirror(host, parent, change, why):
    aux = host.new_aux(parent, "One?")
    change(host, aux)
    host.ask(aux, "Two?")
    prompt = host.last_prompt(aux)
    assert prompt.index(MIRROR) < prompt.index("7413") < prompt.index("<side-chat>")
    assert prompt.index("<side-chat>") < prompt.index("One?")
    assert reason(host, aux) == why


@pytest.mark.parametrize(("tokens", "why"), [(600_000, None), (660_000, "context-full")])
def test_a_parent_near_compaction_is_not_shared(host, parent, tokens, why):
    host.fill_up(parent, tokens)
    aux = host.fork_blank(parent)
    assert host.init(aux, parent)["shared"].get("reason") == why
    host.ask(aux, "So?")
    assert shares(host, aux, host.last_prompt(parent)) is (why is None)


def test_when_the_provider_finds_it_too_long_it_falls_back_and_answers(host):
    parent, facts = host.filled_session(300_000)
    aux, script = host.new_aux(parent, follow=True), host.model.script
    refusal = Reply(error="This model's maximum context length is 20000 tokens.")
    host.model.script = lambda request: refusal if len(request.prompt) > 80_000 else Reply("Fits.")
    try:
        host.ask(aux, "So?")
        tries = len(host.model.requests(aux))
        host.ask(aux, "And?")
    finally:
        host.model.script = script
    assert [each["response"] for each in host.projections(aux)["turnOutline"]] == ["Fits."] * 2
    assert len(host.model.requests(aux)) == tries + 1
    assert facts[-1] in host.last_prompt(aux)
    assert (reason(host, aux), host.events(aux, "compaction/start")) == ("context-full", [])


def test_small_windows_share_and_the_oldest_image_goes_first(start_host):
    sizes = {"32k": (32_768, 8192), "64k": (65_536, 256_000), "128k": (131_072, 65_536)}
    models = [
        {"id": name, "contextWindow": window, "maxTokens": output}
        for name, (window, output) in sizes.items()
    ]
    models.append({"id": "deepseek-flash", "inputModalities": ["text", "image"]})
    config = {"models": models, "maxImagesPerRequest": 2, "imageOffloadCountQuantum": 1}
    host = start_host(rows=[{"id": "llm-deepseek", "config": config}])
    for name in sizes:
        parent = host.new_session()
        host.select_model(parent, {"provider": PRO["provider"], "model": name})
        host.ask(parent, "The staging port is 7413.")
        assert shares(host, host.new_aux(parent, "Which port?"), host.last_prompt(parent)), name

    parent = host.new_session()
    for name in ("first.png", "second.png"):
        host.send_image(parent, name)
    host.send_image(aux := host.new_aux(parent), "third.png")
    kinds = [block["type"] for _, block in host.model.requests(aux)[-1].blocks]
    assert kinds.count("image") == 2
    assert "image" in kinds[-2:]
    assert host.events(aux, "image/offload") == []


def test_openai_is_given_the_parents_cache_key(start_host):
    with ScriptedOpenAI() as openai:
        provider = {
            "api": "openai-responses",
            "baseURL": openai.url,
            "apiKeyEnv": "DEEPSEEK_API_KEY",
            "models": [{"id": "gpt", "contextWindow": 400_000, "maxTokens": 32_000}],
        }
        host = start_host(rows=[{"id": "llm-pi-ai", "config": {"providers": {"mine": provider}}}])
        parent = host.new_session()
        host.select_model(parent, {"provider": "mine", "model": "gpt"})
        host.ask(parent, "The staging port is 7413.")
        host.new_aux(parent, "Which port?")
    main, side = (body for body in openai.bodies if "tools" in body)
    assert main["prompt_cache_key"] == side["prompt_cache_key"] == parent
    assert side["input"][: len(main["input"])] == main["input"]


def test_it_holds_after_a_reload(own_host):
    host = own_host()
    parent = host.new_session("The staging port is 7413.")
    aux = host.new_aux(parent, "One?")
    cached = host.last_prompt(aux)
    host.ask(parent, "Parent, later.")
    host.reload()
    host.ask(aux, "Two?")
    assert shares(host, aux, cached)
