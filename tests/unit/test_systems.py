"""What other systems need, as far as this one can show. `.ci/windows` tries the rest."""

import tomllib
from pathlib import PureWindowsPath

import pytest
from packaging.requirements import Requirement
from support import ROOT

from aux_chat import Home


@pytest.mark.parametrize("plugin", ["aux", "CON", "nul.txt", "a:b*c?", "../up", "running.json"])
def test_any_plugins_folder_has_a_name_that_windows_allows(tmp_path, plugin):
    folder = Home(tmp_path).state_dir(plugin)
    assert folder.parent == tmp_path / "aux-chat"
    assert not PureWindowsPath(folder.name).is_reserved()
    assert not set(folder.name) & set('<>:"/\\|?*')


def test_the_old_folder_is_moved_also_if_an_old_version_has_made_it_again(tmp_path):
    home, old = Home(tmp_path), tmp_path / "aux-chat" / "aux"
    for name in ("first", "second"):
        old.mkdir(parents=True)
        (old / name).write_text(name)
        home.migrate_state("aux")
    assert sorted(each.read_text() for each in home.state_dir("aux").iterdir()) == [
        "first",
        "second",
    ]
    assert not old.exists()


def test_a_plugin_named_running_does_not_take_the_folder_of_running_hosts(tmp_path):
    home = Home(tmp_path)
    home.running_dir.mkdir(parents=True)
    home.migrate_state("running")
    assert home.running_dir.exists()
    assert home.state_dir("running") != home.running_dir


@pytest.mark.parametrize(
    ("system", "machine", "version", "has_wheel"),
    [
        ("linux", "x86_64", "#1 SMP Debian 6.1.0", True),
        ("linux", "aarch64", "#1 SMP", True),
        ("linux", "armv7l", "#1 SMP", False),
        ("win32", "AMD64", "10.0.26100", True),
        ("win32", "ARM64", "10.0.26100", False),
        ("darwin", "arm64", "Darwin Kernel Version 22.6.0: Wed Jul  5", False),
        ("darwin", "x86_64", "Darwin Kernel Version 19.6.0: Tue Jun 21", False),
        ("darwin", "arm64", "Darwin Kernel Version 23.0.0: Fri Sep 15", True),
        ("freebsd14", "amd64", "FreeBSD 14.1", False),
    ],
)
def test_the_dsh_wheel_is_required_only_where_it_exists(system, machine, version, has_wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    (wheel,) = (Requirement(each) for each in project["dependencies"] if "deepseek" in each)
    there = {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    assert wheel.marker.evaluate(there) == has_wheel
