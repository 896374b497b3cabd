"""The record of the profiles written on this device, so that they can be renewed after a `forget` or an isolation."""

import threading
from pathlib import Path

from pydantic import BaseModel, TypeAdapter
from tzlocal import get_localzone_name

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.paths import Home, write_atomically
from soulgraph.profile import files

lock = threading.RLock()  # keeps a profile that was begun before an erasure from being written after the renewal


class Profile(BaseModel):
    """How one profile was made."""

    folder: Path
    claude: Path
    zone: str
    project: str | None = None  # its id
    install: bool = False
    anonymize: bool = False
    erasure: str = ""  # the store's latest erasure when the profile was written

    def paths(self) -> list[Path]:
        """Those of its files that still exist."""
        installed = files.installed(self.claude) if self.install else ()
        return [path for path in (*files.paths_in(self.folder), *installed) if files.state(path) != "missing"]


_LIST = TypeAdapter(list[Profile])


def _record_path(home: Home) -> Path:
    return home.root / "profiles.json"


def listed(home: Home) -> list[Profile]:
    if _record_path(home).exists():
        return _LIST.validate_json(_record_path(home).read_bytes())
    # Release 0.1.0 kept no record. Its files in the usual places are found, and a project's profile is only deleted.
    found = [
        Profile(
            folder=folder,
            claude=claude_dir(),
            zone=get_localzone_name() or "UTC",
            project=folder.name if folder.name not in (files.FOLDER, files.ANONYMOUS_FOLDER) else None,
            install=folder.name == files.FOLDER,
            anonymize=folder.name.startswith(files.ANONYMOUS_FOLDER),
        )
        for folder in sorted({home.root / files.FOLDER, *home.root.glob(f"{files.FOLDER}-*")})
    ]
    return [profile for profile in found if profile.paths()]


def record(home: Home, profile: Profile) -> None:
    """Record a profile, before its files are written.

    It replaces the records of its folder, except one that installed files which this profile does not install. That
    record stays, so that the installed files are still renewed.
    """
    earlier = listed(home)
    installer = next((one for one in earlier if one.folder == profile.folder and one.install), None)
    kept = [one for one in earlier if one.folder != profile.folder or (one is installer and not profile.install)]
    write_atomically(_record_path(home), _LIST.dump_json([*kept, profile]))


def replace_all(home: Home, profiles: list[Profile]) -> None:
    write_atomically(_record_path(home), _LIST.dump_json(profiles))
