"""What DSH 0.2.2 is said to change, done by hand to the bundled host."""

from support import PRO, ROOT

ADAPTER = (ROOT / "aux_chat" / "dsh" / "host").as_uri()
RENUMBER = """
const { renumbered } = await import(`${adapter}/renumber.js`)
const { observe } = await import(`${adapter}/histories.js`)
const { projectionCache, replaceStoredLog } = await import(`${adapter}/internals.js`)
const get = (name) => ctx.get(name)
const host = new Proxy({}, { get: (_, key) => (key === 'get' ? get : get(key)) })
const { header, events } = await observe(host, id, ({ header, events }) => ({ header, events }))
const added = Array.from({ length: shift }, (_, seq) =>
  ({ type: 'plugin:upgrade/added', seq, time: events[0].time, data: {}, ignorable: true }))
const moved = events.map((each) => renumbered(each, shift, 0))
await projectionCache(host).delete(id)
await replaceStoredLog(host, { header, inheritedEventCount: 0 }, [...added, ...moved])
"""


def test_links_and_snapshots_outlast_a_renumbered_log(own_host):
    host = own_host()
    source = host.new_session("First-fact.", "Last-fact.")
    aux, kept = (host.new_aux(source, "Aside?", resumable=True) for _ in range(2))
    successor = host.hand_off(source)
    host.ask(source, "Later-fact.")
    host.restart()
    host.js(RENUMBER, adapter=ADAPTER, id=source, shift=12)
    host.restart()

    host.keep(kept)
    for session in (aux, kept):
        host.ask(session, "And now?")
    for told in (host.recall(successor), host.last_prompt(aux), host.last_prompt(kept)):
        assert [each in told for each in ("First-fact", "Last-fact", "Later-fact")] == [1, 1, 0]
    assert host.views(aux)["aux"]["shared"]["active"]


def test_the_public_way_to_select_a_model_is_preferred(start_host):
    host = start_host()
    parent = host.new_session()
    host.select_model(parent, PRO)
    host.ask(parent, "Hello.")
    host.js(
        "const { agents } = ctx.get('sessionController');"
        "const select = agents.selectForNextRequest.bind(agents);"
        "agents.selectForNextRequest = undefined;"
        "ctx.on('agent/created', ({ agent }) => {"
        "  agent.model = { select: (selection) => select(agent, selection) } })"
    )
    host.reload()
    aux = host.fork_blank(parent)
    assert host.init(aux, parent)["warnings"] == []
    host.ask(aux, "Which model?")
    for session in (aux, host.hand_off(parent)):
        assert host.model.requests(session)[-1].body["model"] == PRO["model"]


def test_a_chat_shares_with_a_parent_that_alone_has_the_plan_tool(host, parent):
    aux = host.new_aux(parent)
    host.js("ctx.get('agents').get(id).ctx.tools.restrict({ deny: ['exit_plan_mode'] })", id=aux)
    host.ask(aux, "Which port?")
    (header,) = host.events(aux, "request/header")
    assert "exit_plan_mode" not in str(header["data"]["header"]["tools"])
    assert host.last_prompt(aux).startswith(host.last_prompt(parent))
