"""Decides whether a handoff gets a diary entry, writes it, and says what came of that."""

from datetime import datetime, timedelta
from pathlib import Path

from anyio import to_thread
from filelock import FileLock

from aux_chat import Record
from aux_chat.toolkit import shorten
from handoff.config import Config
from handoff.memory import diary, root, writing
from handoff.memory.document import Document, DocumentError
from handoff.memory.entry import Due, Entry

_DRILL_DEVICE = "【演练】"
_LOCK_SECONDS = 30
_CAUSES = {"person": "用户要求", "threshold": "上下文到阈值", "hand": "模型收尾", "drill": "演练"}


class Summary(Record):
    root: str
    entries_by_device: dict[str, int]
    error: str = ""


class Memory:
    def __init__(self, config: Config, state_folder: Path, host_home: Path) -> None:
        self._config = config
        self._state_folder = state_folder
        self._host_home = host_home

    def root(self, directory: str | None = None) -> Path | None:
        return root.find_root(self._config.root, self._host_home, directory)

    @property
    def is_writable(self) -> bool:
        return self._config.archive_on_handoff and not self._config.dry_run

    def target(self, directory: str) -> tuple[Path | None, list[str]]:
        """Returns the root for a handoff from that directory, if there is one, and warnings."""
        config = self._config
        if not config.archive_on_handoff:
            return None, []
        if config.dry_run:
            return None, ["Nothing was archived, because dryRun is on."]
        found = self.root(directory)
        if found is None:
            return None, [f"Nothing was archived: there is no memory root, {root.NEEDS}."]
        if config.root and found != root.expand(config.root):
            return found, [f"`root` is not {root.NEEDS}; {found} was used."]
        return found, []

    def entry(
        self,
        *,
        fingerprint: str,
        cause: str,
        outline: str,
        pack: str,
        open_items: list[str],
        done_items: list[str],
        files: list[str],
    ) -> Entry:
        now = datetime.now() + timedelta(hours=self._config.time_offset_hours)
        return Entry(
            fingerprint=fingerprint,
            date=f"{now:%Y-%m-%d}",
            time=f"{now:%H:%M}",
            device=_DRILL_DEVICE if cause == "drill" else self._config.device,
            cause=_CAUSES[cause],
            outline=shorten(outline, 120),
            pack=pack,
            open_items=[shorten(item, 200) for item in open_items[:20]],
            done_items=[shorten(item, 200) for item in done_items],
            files=files[:20],
            lesson="",
        )

    async def write(self, due: Due) -> tuple[int | None, list[str]]:
        """Writes an entry. Returns its number, or None if a file still lacks it; and warnings."""
        try:
            return await to_thread.run_sync(self._write, Path(due.root), due.entry)
        except (DocumentError, OSError) as error:
            return None, [f"The archive was not fully written: {error}."]

    async def drill(self, entry: Entry, directory: str) -> list[str]:
        """Writes to the sandbox, if there is one, and says what came of it."""
        if not self._config.sandbox_root:
            return []
        sandbox = root.expand(self._config.sandbox_root)
        try:
            root.check_sandbox(sandbox, self.root(directory))
        except DocumentError as error:
            return [f"The sandbox was refused: {error}."]
        if self._config.dry_run:
            return ["The sandbox was not written, because dryRun is on."]
        number, warnings = await self.write(Due(str(sandbox), entry))
        return [*([f"Diary entry {number} is in the sandbox."] if number else []), *warnings]

    async def summary(self, directory: str | None = None) -> Summary | None:
        found = self.root(directory)
        return await to_thread.run_sync(self._summary, found) if found else None

    def _summary(self, found: Path) -> Summary:
        config = self._config
        try:
            document = Document.decode(diary.NAME, (found / diary.NAME).read_bytes())
        except (DocumentError, OSError) as error:
            return Summary(str(found), {}, str(error))
        counts = diary.count_by_device(document, config.legacy_device, config.legacy_boundary)
        return Summary(str(found), counts)

    def _write(self, folder: Path, entry: Entry) -> tuple[int, list[str]]:
        self._state_folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self._state_folder / ".archive.lock", timeout=_LOCK_SECONDS):
            if not root.is_root(folder):
                raise DocumentError(f"{folder} is no longer {root.NEEDS}")
            return writing.write(folder, entry)
