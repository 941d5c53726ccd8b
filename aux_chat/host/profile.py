"""Adds the plugin to a DSH profile, and takes it out again. Each change is planned, then made."""

import json
import shutil
import sys
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Any, Literal

from aux_chat.host import launch
from aux_chat.host.home import Change, HomeError
from aux_chat.toolkit import write_atomically

BUNDLE = "dsh-aux-chat"

_NEW_WEB_PROFILE = {
    "name": "dsh-profile-web",
    "private": True,
    "dependencies": {},
    "dsh": {"profile": {"bundles": ["@deepseek-ai/dsh-base", "@deepseek-ai/dsh-web-app"]}},
}
_REST_OF_A_PROFILE = {
    "cordis.patch.yml": b"[]\n",
    "pnpm-workspace.yaml": b"packages:\n  - .\nnodeLinker: hoisted\nautoInstallPeers: false\n",
}
"""DSH writes these only if it finds no manifest."""


class Profile:
    def __init__(self, home: Path, name: str) -> None:
        if Path(name).name != name or name in ("", ".."):
            raise HomeError(f"{name!r} is not the name of a profile")
        self.name = name
        self.home = home
        self.folder = home / "profiles" / name
        self._manifest = self.folder / "package.json"
        self._package = self.folder / "node_modules" / BUNDLE
        self._source = self.folder / BUNDLE
        """What the dependency leads to. pnpm rebuilds `node_modules` for each other plugin."""

    @property
    def exists(self) -> bool:
        return self._manifest.exists()

    @property
    def app(self) -> Literal["web", "headless", "other"]:
        bundles = _bundles(self._read_manifest())
        if "@deepseek-ai/dsh-headless" in bundles:
            return "headless"
        return "web" if self.name == "desktop" or "@deepseek-ai/dsh-web-app" in bundles else "other"

    @property
    def is_on(self) -> bool:
        return BUNDLE in _bundles(self._read_manifest())

    @property
    def has_plugin(self) -> bool:
        """Whether it is installed. It may be switched off in DSH's plugin page."""
        return self.is_on or BUNDLE in self._read_manifest().get("dependencies", {})

    @property
    def record(self) -> dict[str, Any]:
        """Says where Python is, and what the install changed. It is empty before an install."""
        paths = (folder / "install.json" for folder in (self._package, self._source))
        return next((json.loads(path.read_bytes()) for path in paths if path.exists()), {})

    def plan_install(self, *, switch_on: bool = True) -> list[Change]:
        if not self.exists and self.name != "web":
            raise HomeError(f"there is no profile in {self.folder}; start it once first")
        manifest = self._read_manifest()
        manifest.setdefault("dependencies", {})[BUNDLE] = f"file:./{BUNDLE}"
        if switch_on and not self.is_on:
            _bundles(manifest).append(BUNDLE)

        record = {**self.record, "python": sys.executable, "adapter": str(launch.ADAPTER)}
        new_folders = [str(each) for each in self._package.parents if not each.exists()]
        record.setdefault("newFolders", new_folders)
        if not self.has_plugin:
            before = self._manifest.read_bytes().decode() if self.exists else None
            record["manifest"] = {"before": before, "after": _encode(manifest).decode()}

        changes = [
            Change(f"write {self.folder / name}", partial(_write, self.folder / name, data))
            for name, data in _REST_OF_A_PROFILE.items()
            if not (self.folder / name).exists()
        ]
        files = {**_files_in(launch.PACKAGE), Path("install.json"): _encode(record)}
        changes += [
            Change(f"write the plugin to {folder}", partial(_write_all, folder, files))
            for folder in (self._source, self._package)
            if not files.items() <= _files_in(folder).items()
        ]
        # The manifest goes last, so that DSH never sees a bundle that is half there.
        if manifest != self._read_manifest():
            add = partial(_write, self._manifest, _encode(manifest))
            changes.append(Change(f"add {BUNDLE} to the bundles in {self._manifest}", add))
        return changes

    def plan_uninstall(self) -> list[Change]:
        new_folders = [Path(each) for each in self.record.get("newFolders", [])]
        return [
            *([self._unlist()] if self.has_plugin else []),
            *(
                Change(f"delete {folder}", partial(_delete, folder, new_folders))
                for folder in (self._source, self._package)
                if folder.exists()
            ),
        ]

    def _unlist(self) -> Change:
        """Restores the file's own bytes, unless something else has changed it since."""
        description = f"take {BUNDLE} out of the bundles in {self._manifest}"
        installed = self.record.get("manifest", {})
        if installed.get("after") != self._manifest.read_bytes().decode():
            manifest = self._read_manifest()
            manifest.get("dependencies", {}).pop(BUNDLE, None)
            _bundles(manifest)[:] = [each for each in _bundles(manifest) if each != BUNDLE]
            return Change(description, partial(_write, self._manifest, _encode(manifest)))
        if installed["before"] is None:
            return Change(f"delete {self._manifest}, which the install made", self._unmake)
        return Change(description, partial(_write, self._manifest, installed["before"].encode()))

    def _unmake(self) -> None:
        self._manifest.unlink()
        for name, data in _REST_OF_A_PROFILE.items():
            if (path := self.folder / name).exists() and path.read_bytes() == data:
                path.unlink()

    def _read_manifest(self) -> Any:
        if not self.exists:
            return deepcopy(_NEW_WEB_PROFILE)
        try:
            manifest = json.loads(self._manifest.read_text(encoding="utf-8-sig"))
        except ValueError as error:
            raise HomeError(f"{self._manifest} is not valid JSON: {error}") from None
        match manifest:
            case {"dependencies": listed} if not isinstance(listed, dict):
                raise HomeError(f"the dependencies in {self._manifest} are not an object")
            case {"dsh": {"profile": {"bundles": list()}}}:
                return manifest
        raise HomeError(f"{self._manifest} has no list dsh.profile.bundles")


def _bundles(manifest: Any) -> list[str]:
    bundles: list[str] = manifest["dsh"]["profile"]["bundles"]
    return bundles


def _encode(value: object) -> bytes:
    return f"{json.dumps(value, indent=2, ensure_ascii=False)}\n".encode()


def _files_in(folder: Path) -> dict[Path, bytes]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def _write(path: Path, data: bytes) -> None:
    path = path.resolve()
    write_atomically(path, data, mode=path.stat().st_mode if path.exists() else 0o644)


def _write_all(folder: Path, files: dict[Path, bytes]) -> None:
    for name, data in files.items():
        _write(folder / name, data)


def _delete(package: Path, new_folders: list[Path]) -> None:
    if package.is_symlink():
        package.unlink()
    else:
        shutil.rmtree(package)
    for folder in new_folders:
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
