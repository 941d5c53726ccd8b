from aux_chat.testing import Reply

KEY = "sk-" + "made0up" * 4


def test_a_key_reaches_neither_the_pack_nor_a_recall(dsh, scripted_model):
    source = dsh.new_session(f"Deploy with the key {KEY} today.")
    successor = dsh.command(source, "handoff-start")["newSessionId"]
    dsh.wait_until_idle(successor)
    recalls = [("handoff_recall", {}), ("handoff_recall", {"query": "deploy key"})]
    scripted_model.queue(successor, Reply(calls=recalls))
    dsh.ask(successor, "Look it up.")

    sent = scripted_model.requests(successor)[-1].prompt
    assert sent.count("Deploy with the key [masked] today.") >= 3
    assert KEY not in sent


def test_patterns_can_be_added_in_config(start_dsh):
    dsh = start_dsh({"mask": {"patterns": ["PIN [0-9]+"]}})
    assert dsh.execute(dsh.new_session(), "/mask My PIN 1234.") == "My [masked]."
