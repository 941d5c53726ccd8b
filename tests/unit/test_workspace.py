import os
import subprocess
import time

from handoff.briefing.workspace import inspect


def git(folder, *arguments, date=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    env = {**os.environ, "GIT_COMMITTER_DATE": date or f"@{int(time.time()) + 5} +0000"}
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=env, check=True)


def repository(folder, *names):
    git(folder, "init", "-q", "-b", "fix/dates")
    for name in names:
        (folder / name).write_text(name)
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Before the session", date="2020-01-01T00:00:00Z")
    return int(time.time() * 1000)


def test_files_are_told_as_they_are_whoever_changed_them(tmp_path):
    began = repository(tmp_path, "by sed.py", "moved.py", "committed.py", "untouched.py")
    (tmp_path / "committed.py").write_text("new")
    git(tmp_path, "commit", "-qam", "In the session")
    (tmp_path / "by sed.py").write_text("new")
    (tmp_path / "深").mkdir()
    (tmp_path / "moved.py").rename(tmp_path / "深" / "moved.py")

    files = inspect(tmp_path, [str(tmp_path / "deleted.py")], began)

    assert files.branch == "fix/dates"
    assert files.uncommitted == ["by sed.py", "深/moved.py"]
    assert files.changed == [*files.uncommitted, "committed.py"]
    assert files.gone == ["deleted.py", "moved.py"]


def test_outside_a_repository_the_files_times_tell(tmp_path):
    (tmp_path / "old.py").touch()
    time.sleep(0.03)
    began = int(time.time() * 1000) - 10
    (tmp_path / "node_modules").mkdir()
    for name in ("new.py", "node_modules/noise.js"):
        (tmp_path / name).touch()
    assert inspect(tmp_path, [], began).changed == ["new.py"]


def test_no_program_that_the_repository_names_is_run(tmp_path):
    began = repository(tmp_path, "a.txt")
    (tmp_path / ".git" / "info" / "attributes").write_text("* filter=mine\n")
    for key in ("core.fsmonitor", "filter.mine.clean"):
        git(tmp_path, "config", key, "touch ran; true")
    git(tmp_path, "config", "filter.mine.required", "true")
    (tmp_path / "a.txt").write_text("b.txt")
    assert inspect(tmp_path, [], began).uncommitted == ["a.txt"]
    assert not (tmp_path / "ran").exists()
