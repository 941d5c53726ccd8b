"""The archive as the rest of handoff sees it: whether to write, what, and what came of it."""

from datetime import datetime, timedelta
from pathlib import Path

from anyio import to_thread
from filelock import FileLock

from aux_chat import Record, Session, shorten
from handoff.briefing.composer import Material
from handoff.briefing.standing import latest_request
from handoff.config import Config
from handoff.memory import diary, root, writing
from handoff.memory.document import ArchiveError, Document
from handoff.memory.entry import Due, Entry
from handoff.state.fingerprints import fingerprint
from handoff.state.folder import Folder

_DRILL_DEVICE = "【演练】"
_LOCK_SECONDS = 30
_CAUSES = {"person": "用户要求", "threshold": "上下文到阈值", "hand": "模型收尾", "drill": "演练"}


class Summary(Record):
    root: str
    entries_by_device: dict[str, int]
    error: str = ""


class Archive:
    def __init__(self, config: Config, folder: Folder, host_home: Path) -> None:
        self._config = config
        self._folder = folder
        self._host_home = host_home

    def root(self, directory: str | None = None) -> Path | None:
        return root.find_root(self._config.root, self._host_home, directory)

    def target(self, source: Session) -> tuple[Path | None, list[str]]:
        """Where a handoff's entry goes, if anywhere, and warnings."""
        config = self._config
        if not config.archive_on_handoff:
            return None, []
        if config.dry_run:
            return None, ["Nothing was archived, because dryRun is on."]
        found = self.root(source.settings.directory)
        if found is None:
            return None, [f"Nothing was archived: there is no memory root, {root.NEEDS}."]
        if config.root and found != root.expand(config.root):
            return found, [f"`root` is not {root.NEEDS}; {found} was used."]
        return found, []

    def entry(self, source: Session, material: Material, task: str, pack: str, cause: str) -> Entry:
        now = datetime.now() + timedelta(hours=self._config.time_offset_hours)
        drill, situation = cause == "drill", material.situation
        request = latest_request(material.chain) or source.title or ""
        return Entry(
            fingerprint=fingerprint(source, "drill" if drill else "live"),
            date=f"{now:%Y-%m-%d}",
            time=f"{now:%H:%M}",
            device=_DRILL_DEVICE if drill else self._config.device,
            cause=_CAUSES[cause],
            outline=shorten(task or request, 120),
            pack=pack,
            open_items=[shorten(todo, 200) for todo in situation.open_todos[:20]],
            done_items=[shorten(todo, 200) for todo in situation.done_todos],
            files=situation.files.changed,
            lesson="",
        )

    async def write(self, due: Due) -> tuple[int | None, list[str]]:
        """The diary number, or None if the entry is not yet in every file; and warnings."""
        try:
            return await to_thread.run_sync(self._write, Path(due.root), due.entry)
        except (ArchiveError, OSError) as error:
            return None, [f"The archive was not fully written: {error}."]

    async def drill(self, source: Session, material: Material, task: str, pack: str) -> list[str]:
        """Writes to the sandbox, if there is one, and says what came of it."""
        if not self._config.sandbox_root:
            return []
        sandbox = root.expand(self._config.sandbox_root)
        try:
            root.check_sandbox(sandbox, self.root(source.settings.directory))
        except ArchiveError as error:
            return [f"The sandbox was refused: {error}."]
        if self._config.dry_run:
            return ["The sandbox was not written, because dryRun is on."]
        due = Due(str(sandbox), self.entry(source, material, task, pack, "drill"))
        number, warnings = await self.write(due)
        return [*([f"Diary entry {number} is in the sandbox."] if number else []), *warnings]

    async def summary(self, directory: str | None = None) -> Summary | None:
        found = self.root(directory)
        return await to_thread.run_sync(self._summary, found) if found else None

    def _summary(self, found: Path) -> Summary:
        config = self._config
        try:
            document = Document.decode(diary.NAME, (found / diary.NAME).read_bytes())
        except (ArchiveError, OSError) as error:
            return Summary(str(found), {}, str(error))
        counts = diary.count_by_device(document, config.legacy_device, config.legacy_boundary)
        return Summary(str(found), counts)

    def _write(self, folder: Path, entry: Entry) -> tuple[int, list[str]]:
        with FileLock(self._folder.path / ".archive.lock", timeout=_LOCK_SECONDS):
            if not root.is_archive(folder):
                raise ArchiveError(f"{folder} is no longer {root.NEEDS}")
            return writing.write(folder, entry)
