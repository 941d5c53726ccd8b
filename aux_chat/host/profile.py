"""Adds the plugin to a DSH profile, and takes it out again. Each change is planned, then made."""

import json
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

from aux_chat.host import launch
from aux_chat.host.home import Change, HomeError
from aux_chat.toolkit import write_atomically

BUNDLE = "dsh-aux-chat"

_COPIED = ("package.json", "cordis.patch.yml", "host/entry.js", "client/entry.js")
_NEW_WEB_PROFILE = {
    "name": "dsh-profile-web",
    "private": True,
    "dependencies": {},
    "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]}},
}


class Profile:
    def __init__(self, home: Path, name: str) -> None:
        if Path(name).name != name or name in ("", ".."):
            raise HomeError(f"{name!r} is not the name of a profile")
        self.name = name
        self.folder = home / "profiles" / name
        self._manifest = self.folder / "package.json"
        self._package = self.folder / "node_modules" / BUNDLE
        self._record = self._package / "install.json"

    @property
    def listed(self) -> bool:
        return self._manifest.exists() and BUNDLE in _bundles(self._read_manifest())

    @property
    def record(self) -> dict[str, Any]:
        """Says where Python is, and what the install changed. It is empty before an install."""
        return dict(json.loads(self._record.read_bytes())) if self._record.exists() else {}

    def plan_install(self) -> list[Change]:
        if not self._manifest.exists() and self.name != "web":
            raise HomeError(f"there is no profile in {self.folder}; start it once first")
        record = {**self.record, "python": sys.executable, "adapter": str(launch.ADAPTER)}
        files = {self._package / name: (launch.PACKAGE / name).read_bytes() for name in _COPIED}
        listing = {}
        if not self.listed:
            exists = self._manifest.exists()
            manifest: Any = (
                self._read_manifest() if exists else json.loads(json.dumps(_NEW_WEB_PROFILE))
            )
            _bundles(manifest).append(BUNDLE)
            listing[self._manifest] = _encode(manifest)
            before = self._manifest.read_bytes().decode() if exists else None
            record["manifest"] = {"before": before, "after": listing[self._manifest].decode()}
        new_folders = [str(each) for each in self._package.parents if not each.exists()]
        record.setdefault("newFolders", new_folders)
        # The manifest goes last, so that DSH never sees a bundle that is half there.
        files |= {self._record: _encode(record), **listing}
        return [
            Change(
                f"add {BUNDLE} to the bundles in {path}" if path in listing else f"write {path}",
                partial(_write, path, data),
            )
            for path, data in files.items()
            if not path.exists() or path.read_bytes() != data
        ]

    def plan_uninstall(self) -> list[Change]:
        changes = [self._unlist()] if self.listed else []
        if self._package.exists():
            folders = [Path(each) for each in self.record.get("newFolders", [])]
            changes.append(
                Change(f"delete {self._package}", partial(_delete, self._package, folders))
            )
        return changes

    def _unlist(self) -> Change:
        """Restores the file's own bytes, unless something else has changed it since."""
        description = f"take {BUNDLE} out of the bundles in {self._manifest}"
        installed = self.record.get("manifest", {})
        if installed.get("after") != self._manifest.read_bytes().decode():
            manifest = self._read_manifest()
            _bundles(manifest).remove(BUNDLE)
            return Change(description, partial(_write, self._manifest, _encode(manifest)))
        if installed["before"] is None:
            return Change(f"delete {self._manifest}, which the install made", self._manifest.unlink)
        return Change(description, partial(_write, self._manifest, installed["before"].encode()))

    def _read_manifest(self) -> Any:
        try:
            manifest = json.loads(self._manifest.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise HomeError(f"{self._manifest} is not valid JSON: {error}") from None
        match manifest:
            case {"dsh": {"profile": {"bundles": list()}}}:
                return manifest
        raise HomeError(f"{self._manifest} has no list dsh.profile.bundles")


def _bundles(manifest: Any) -> list[str]:
    bundles: list[str] = manifest["dsh"]["profile"]["bundles"]
    return bundles


def _encode(value: object) -> bytes:
    return f"{json.dumps(value, indent=2, ensure_ascii=False)}\n".encode()


def _write(path: Path, data: bytes) -> None:
    path = path.resolve()
    write_atomically(path, data, mode=path.stat().st_mode if path.exists() else 0o644)


def _delete(package: Path, new_folders: list[Path]) -> None:
    shutil.rmtree(package)
    for folder in new_folders:
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
