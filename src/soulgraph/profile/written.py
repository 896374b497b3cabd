"""Where this device has written profiles, so that they can be renewed once words in them are forgotten or isolated."""

import threading
from pathlib import Path

from pydantic import BaseModel, TypeAdapter
from tzlocal import get_localzone_name

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.core.paths import Home, write_atomically
from soulgraph.profile import files

lock = threading.RLock()  # a profile begun before an erasure must not land after its renewal


class Profile(BaseModel):
    """How one profile was made."""

    folder: Path
    claude: Path
    zone: str
    project: str | None = None  # its id
    install: bool = False
    anonymize: bool = False
    erasure: str = ""  # the store's latest when it was written

    def paths(self) -> list[Path]:
        """Those of its files that still exist."""
        installed = files.installed(self.claude) if self.install else ()
        return [path for path in (*files.paths_in(self.folder), *installed) if files.state(path) != "missing"]


_LIST = TypeAdapter(list[Profile])


def _record(home: Home) -> Path:
    return home.root / "profiles.json"


def listed(home: Home) -> list[Profile]:
    if _record(home).exists():
        return _LIST.validate_json(_record(home).read_bytes())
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


def note(home: Home, profile: Profile) -> None:
    """Before its files are written. What an earlier profile of this folder installed is renewed with it."""
    earlier = listed(home)
    installer = next((one for one in earlier if one.folder == profile.folder and one.install), None)
    kept = [one for one in earlier if one.folder != profile.folder or (one is installer and not profile.install)]
    write_atomically(_record(home), _LIST.dump_json([*kept, profile]))


def replace_all(home: Home, profiles: list[Profile]) -> None:
    write_atomically(_record(home), _LIST.dump_json(profiles))
