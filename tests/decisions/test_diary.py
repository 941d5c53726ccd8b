import re
from datetime import datetime, timedelta

import pytest
from support import contents, copy_archive

ON = {"archiveOnHandoff": True, "dryRun": False}


@pytest.fixture
def archive(tmp_path):
    return copy_archive(tmp_path / "记 忆")


def read(archive, name):
    return (archive / name).read_text(encoding="utf-8")


def test_a_handoff_writes_one_entry_and_status_counts_the_old_ones(
    start_host, archive, monkeypatch
):
    monkeypatch.setenv("DSH_MEMORY_ROOT", str(archive))
    legacy = {"legacyDevice": "【Old】", "legacyBoundary": "2026-10-01"}
    config = {**ON, **legacy, "timeOffsetHours": 8, "device": "【Desk】"}
    host = start_host({"handoff": config})
    source = host.new_session("Add CSV export.")
    host.dsh.all[source].todos = [{"content": "Fix the parser", "status": "pending"}]
    successor = host.hand_off(source)
    host.hand_off(source)

    assert host.route("GET", "handoff/pending")["pending"]["seq"] == 9
    assert str(archive) in host.said(successor)[0]
    date, time = re.search("### #9 ｜ (.*) ｜ (.*) ｜ 【Desk】", read(archive, "日记.md")).groups()
    ahead = datetime.fromisoformat(f"{date} {time}") - datetime.now()
    assert abs(ahead - timedelta(hours=8)) < timedelta(minutes=3)
    assert "- Pick a licence\n  - Fix the parser" in read(archive, "生长/状态.md")
    assert "| 【Desk】 | Add CSV export. |" in read(archive, "生长/生长记录.md")
    counts = host.route("GET", "handoff/status")["archive"]["entriesByDevice"]
    assert counts == {"【Old】": 1, "【Laptop】": 1, "【未标设备】": 1, "【Desk】": 1}


@pytest.mark.parametrize("config", [{"dryRun": False}, {"archiveOnHandoff": True}])
def test_without_both_switches_not_one_byte_changes(start_host, archive, config):
    host, before = start_host({"handoff": {**config, "root": str(archive)}}), contents(archive)
    host.hand_off(host.new_session("One."))
    assert contents(archive) == before


def test_with_no_root_the_handoff_goes_on_and_says_so(start_host, archive):
    (archive / "身份.md").unlink()
    host, before = start_host({"handoff": {**ON, "root": str(archive)}}), contents(archive)
    assert "Nothing was archived" in host.execute(source := host.new_session("One."), "/handoff")
    assert len(host.successors(source)) == 1
    assert contents(archive) == before


def test_a_refused_entry_is_written_by_the_next_run_once_the_file_is_repaired(start_host, archive):
    host, good = start_host({"handoff": {**ON, "root": str(archive)}}), read(archive, "日记.md")
    (archive / "日记.md").write_text(f"{good}```\n", encoding="utf-8")
    assert "日记.md:25" in host.execute(host.new_session("One."), "/handoff")
    (archive / "日记.md").write_text(good, encoding="utf-8")
    host.restart()
    assert "One." in read(archive, "生长/生长记录.md")
    host.hand_off(host.new_session("Two."))
    assert re.findall(r"### #(\d+)", read(archive, "日记.md")) == ["5", "6", "8", "9", "10"]


def test_a_drill_writes_only_to_the_sandbox(start_host, archive, tmp_path):
    sandbox, before = tmp_path / "sandbox", contents(archive)
    host = start_host({"handoff": {**ON, "root": str(archive), "sandboxRoot": str(sandbox)}})
    source = host.new_session("One.")
    sandbox.symlink_to(archive)
    assert "sandbox was refused" in host.execute(source, "/handoff-drill")
    sandbox.unlink()
    copy_archive(sandbox)
    assert "Diary entry 9 is in the sandbox" in host.execute(source, "/handoff-drill")
    assert "【演练】" in read(sandbox, "日记.md")
    assert contents(archive) == before
    assert host.sessions().keys() == {source}
    assert not (host.state / "handoff-budget.json").exists()
