"""A scratch DSH that talks to the user's own model, for `aux-chat selftest --live`."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from aux_chat.cli import own_dsh, trial
from aux_chat.host.home import Home
from aux_chat.host.profile import Profile
from aux_chat.testing import LiveHost


def users_profile() -> Profile:
    """Returns the profile whose model is meant. If none exists, DSH's defaults apply."""
    homes = [home.path for home in Home.candidates()]
    profiles = [Profile(home, name) for home in homes for name in ("web", "desktop")]
    demo = Home.bundled(demo=True).path
    return next((each for each in profiles if each.exists and each.home != demo), profiles[0])


@contextmanager
def host(
    folder: Path, config: Mapping[str, object] | None, profile: Profile, dsh: str | None
) -> Iterator[LiveHost]:
    # Not a copy of the credentials: a login that was renewed in the copy would end the real one.
    credentials = {"id": "credentials", "config": {"dshHome": str(profile.home)}}
    with trial.copy_of(profile, install=True) as copy:
        command = own_dsh.find(profile.home, dsh).arguments(copy.name, *trial.home_patches(profile))
        # Some providers find their keys in the home folder.
        kept = ("DEEPSEEK_BASE_URL", "DEEPSEEK_API_KEY", "HOME", "USERPROFILE")
        env = {name: os.environ.get(name) for name in kept}
        with LiveHost(folder, config, copy.home, command, rows=[credentials], env=env) as started:
            yield started
