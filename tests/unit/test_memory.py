import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from support import FIXTURES, contents, copy_archive

from handoff.memory import diary, root, writing
from handoff.memory.document import Document, DocumentError
from handoff.memory.entry import Entry

DIARY, STATUS, GROWTH = writing.NAMES
CLEAN = {name: (FIXTURES / "memory" / name).read_text(encoding="utf-8") for name in writing.NAMES}
ENTRY = Entry(
    fingerprint="0123456789abcdef",
    date="2027-01-02",
    time="14:30",
    device="【PC】",
    cause="用户要求",
    outline="Add CSV | TSV export",
    pack="Open: Fix the parser\nNow: wait.",
    open_items=["Fix the parser", "Pick a licence"],
    done_items=[],
    files=["src/csv_out.py"],
    lesson="Never guess.",
)


def edited(files=CLEAN, entry=ENTRY):
    """The entry's number, the files' new text, and the warnings."""
    number, documents = writing.edit({name: text.encode() for name, text in files.items()}, entry)
    texts = {each.name: each.encode().decode().replace("\r\n", "\n") for each in documents}
    return number, texts, [warning for each in documents for warning in each.warnings]


def changed(name, old, new):
    assert old in CLEAN[name]
    return {**CLEAN, name: CLEAN[name].replace(old, new, 1)}


@pytest.fixture
def archive(tmp_path):
    return copy_archive(tmp_path / "记 忆")


def test_one_entry_one_section_and_one_line():
    number, texts, warnings = edited()
    assert (number, warnings) == (9, [])
    old, new = texts[DIARY].split("### #9 ｜ 2027-01-02 ｜ 14:30 ｜ 【PC】 ｜ full\n")
    counters = (
        CLEAN[DIARY].replace("2.4.1", "2.5.1").replace("| 7 #", "| 9 #").replace("| 3 |", "| 4 |")
    )
    assert old == f"{counters}\n"
    assert "**user_mood**\n\n**mood_tags**" in new
    assert texts[STATUS].split("\n")[3:18] == [
        "last_updated: 2027-01-02 14:30",
        "diary_count: 10",
        "mood_base: steady",
        "unfinished:",
        "  # kept by hand",
        "  - Pick a licence",
        "  - Fix the parser  # dsh-aux-chat",
        "```",
        "",
        "## 【PC】2027-01-02 14:30 · 自动交接",
        "- Add CSV &#124; TSV export",
        "- 交接包（31 字）：见日记 #9",
        "- 挂着：Fix the parser",
        "- 挂着：Pick a licence",
        ENTRY.marker,
    ]
    line = "2027-01-02 14:30 | 【PC】 | Add CSV &#124; TSV export | 是 | Never guess."
    assert texts[GROWTH] == f"{CLEAN[GROWTH]}{line}\n{ENTRY.marker}\n"


def test_only_our_own_items_go_when_they_are_done():
    later = structs.replace(ENTRY, fingerprint="f" * 16, open_items=[], done_items=ENTRY.open_items)
    _, texts, _ = edited(edited()[1], later)
    assert "unfinished:\n  # kept by hand\n  - Pick a licence\n```" in texts[STATUS]


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_bom_other_line_ends_and_no_last_one_give_the_same_files(ending):
    saved = {name: "\ufeff" + text.rstrip().replace("\n", ending) for name, text in CLEAN.items()}
    assert edited(saved) == edited()


@pytest.mark.parametrize(
    ("name", "old", "new", "expected"),
    [
        (DIARY, "| total_count | 3 |", " ｜Total_Count｜　３｜", " ｜Total_Count｜　4｜"),
        (DIARY, "### #8 ｜", "###  #12|", "### #13 ｜"),
        (DIARY, "- Books", "```\n### not a heading\n```", "```\n\n### #9"),
        (
            STATUS,
            "last_updated: 2026-10-02 11:00",
            "last_updated ：'x' # ok",
            "：2027-01-02 14:30 # ok",
        ),
        (STATUS, "  # kept by hand", "## a YAML comment", "# dsh-aux-chat\n```\n\n## 【PC】"),
        (STATUS, "  - Pick", "- Pick", "licence\n- Fix the parser"),
        (
            STATUS,
            ":\n  # kept by hand\n  - Pick a licence",
            ": []",
            "unfinished:\n  - Fix the parser",
        ),
        (STATUS, "licence\n```", "licence\nweather: fine\n```", "# dsh-aux-chat\nweather: fine"),
    ],
)
def test_files_as_people_type_them(name, old, new, expected):
    _, texts, warnings = edited(changed(name, old, new))
    assert expected.replace("：2027", "： 2027") in texts[name]
    assert warnings == []


def test_a_missing_fence_costs_no_section():
    _, texts, warnings = edited(changed(STATUS, "licence\n```", "licence"))
    assert texts[STATUS].endswith("## 2026-10-02 · Moving\n- Boxes everywhere\n")
    assert warnings == ["生长/状态.md:3: this block is never closed."]


def test_a_missing_field_is_reported_and_not_added():
    _, texts, warnings = edited(changed(STATUS, "diary_count: 9\n", ""))
    assert "diary_count" not in texts[STATUS]
    assert "diary_count" in warnings[0]


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (
            DIARY,
            lambda text: text.replace("owner | me", "total_count | 1").encode(),
            "日记.md:8: total_count",
        ),
        (DIARY, lambda text: f"{text}```\nopen\n".encode(), "日记.md:25: this code block"),
        (STATUS, lambda text: text.encode("gbk"), "状态.md:12: not UTF-8"),
        (GROWTH, lambda text: text.encode("utf-16"), "生长记录.md:1: not UTF-8"),
    ],
)
def test_an_ambiguous_file_is_refused_with_its_line_and_nothing_is_written(
    archive, name, damage, message
):
    (archive / name).write_bytes(damage(CLEAN[name]))
    before = contents(archive)
    with pytest.raises(DocumentError, match=message):
        writing.write(archive, ENTRY)
    assert contents(archive) == before


def test_a_write_backs_up_first_keeps_the_mode_and_is_never_doubled(archive):
    (archive / DIARY).chmod(0o640)
    (archive / GROWTH).unlink()
    for entry in (ENTRY, ENTRY, structs.replace(ENTRY, fingerprint="f" * 16)):
        writing.write(archive, entry)
    data = (archive / DIARY).read_bytes()
    assert data.count(b"dsh-auto-handoff") == 2
    assert data.count(b"\n") == data.count(b"\r\n")
    assert (archive / DIARY).stat().st_mode & 0o777 == 0o640
    assert (archive / GROWTH).read_bytes().startswith(b"2027-01-02")
    backups = sorted((archive / writing.BACKUPS).glob("日记.md.bak-*"))
    assert len(backups) == 2
    assert backups[0].read_text(encoding="utf-8") == CLEAN[DIARY]


@pytest.mark.parametrize("name", writing.NAMES)
def test_an_edit_by_hand_meanwhile_stays_and_the_next_run_finishes(archive, monkeypatch, name):
    back_up = writing._back_up

    def edit_meanwhile(*arguments):
        (archive / name).write_text(f"{CLEAN[name]}By hand.\n", encoding="utf-8")
        return back_up(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(writing, "_back_up", edit_meanwhile)
        with pytest.raises(DocumentError, match="changed meanwhile"):
            writing.write(archive, ENTRY)
    assert writing.write(archive, ENTRY)[0] == 9
    texts = {each: (archive / each).read_text(encoding="utf-8") for each in writing.NAMES}
    assert texts == edited({**CLEAN, name: f"{CLEAN[name]}By hand.\n"})[1]
    assert list(archive.rglob("*.tmp")) == []


def test_old_entries_are_attributed_by_date():
    document = Document.decode(DIARY, CLEAN[DIARY].encode())
    counts = diary.count_by_device(document, "【Old】", "2026-10-01")
    assert counts == {"【Old】": 1, "【Laptop】": 1, "【未标设备】": 1}


def test_the_root_is_found_in_order_and_only_by_its_signature(tmp_path, monkeypatch):
    places = ["configured", "named", "home/.dsh/memory", "dsh/memory", "started", "project"]
    folders = [copy_archive(tmp_path / place) for place in places]
    (tmp_path / "started" / "below").mkdir()
    monkeypatch.chdir(tmp_path / "started" / "below")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DSH_MEMORY_ROOT", str(tmp_path / "named"))
    for expected in [*folders, None]:
        found = root.find_root("~/../configured", tmp_path / "dsh", str(tmp_path / "project/src"))
        assert (found and found.resolve()) == expected
        if expected:
            (expected / "身份.md").unlink()


@pytest.mark.parametrize("linked", ["", DIARY, "生长", writing.BACKUPS])
def test_a_sandbox_that_leads_into_the_archive_is_refused(archive, tmp_path, linked):
    sandbox = copy_archive(tmp_path / "记 忆-copy")
    root.check_sandbox(sandbox, archive)
    link = sandbox / linked
    link.parent.mkdir(exist_ok=True)
    if link.exists():
        link.rename(tmp_path / "moved")
    link.symlink_to(archive / linked)
    with pytest.raises(DocumentError, match="leads into the real archive"):
        root.check_sandbox(sandbox, archive)


ANY_LINE = st.sampled_from(sorted({*"\n".join(CLEAN.values()).split("\n"), "~~~", "---", "## x"}))
LINE = ANY_LINE | st.text(st.characters(codec="utf-8", exclude_characters="\r\n\ufeff"), max_size=8)
CHAT = st.lists(ANY_LINE | st.sampled_from(["\n", "\r", ENTRY.marker]) | st.text(max_size=5)).map(
    "".join
)
NAMED_FIELD = re.compile("last_diary_seq|total_count|diary_version|last_updated|diary_count")


@settings(max_examples=200)
@given(
    st.lists(st.lists(LINE, max_size=25), min_size=3, max_size=3), CHAT, st.lists(CHAT, max_size=2)
)
def test_for_any_archive_and_chat_text_every_old_line_survives_in_order(files, text, items):
    old = {
        name: "".join(f"{line}\n" for line in lines)
        for name, lines in zip(CLEAN, files, strict=True)
    }
    entry = structs.replace(
        ENTRY, outline=text, pack=text, lesson=text, open_items=items, files=items
    )
    try:
        number, new, _ = edited(old, entry)
    except DocumentError as error:
        outcome = str(error)
    else:
        outcome = None
    if outcome:
        assert re.match(r"\S+\.md:\d+: ", outcome)
        return
    for name, lines in zip(CLEAN, files, strict=True):
        remaining = iter(new[name].split("\n"))
        assert all(line in remaining for line in lines if not NAMED_FIELD.search(line))
        assert new[name].count("<!-- dsh-auto-handoff") == 1
    assert new[GROWTH].split("\n")[-3].count("|") == 4
    again = edited(new, structs.replace(ENTRY, fingerprint="f" * 16))
    assert again[0] == number + 1
