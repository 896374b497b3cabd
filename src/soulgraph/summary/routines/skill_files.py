"""Saves routines as Claude Code skills on this device, and deletes one whose words were forgotten."""

import re
import threading
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place
from soulgraph.core.paths import Home, write_atomically
from soulgraph.profile import files
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.protocol.results.memory import RenewedFiles
from soulgraph.protocol.results.summary import SavedRoutine, SkillFile

_NAME = re.compile(r"[a-z0-9][a-z0-9-]{0,63}")
# The front matter holds none of the person's text. Only the person can run the skill, so it takes no room in a session.
_SKILL = """---
name: {name}
description: A routine that you often ask for, saved by soulgraph.
disable-model-invocation: true
---

{body}

<!-- {seal} -->
"""
_lock = threading.RLock()


class _Saved(BaseModel):
    """One skill that was written."""

    id: str  # of the prompt that it quotes
    path: Path
    digest: str  # of the words
    place: Place | None  # the project that it was written into
    erasure: str  # the store's latest erasure when its words were last checked

    def to_json(self) -> SavedRoutine:
        name, is_edited = self.path.parent.name, files.state(self.path) == "edited"
        return {"id": self.id, "name": name, "path": str(self.path), "is_edited": is_edited}


_LIST = TypeAdapter(list[_Saved])


def _inert(text: str) -> str:
    """Escape what Claude Code would expand in a skill: !`command`, a ```! block, @file and $ARGUMENTS."""
    text = re.sub(r"(?<=!)(?=`)|(?<=[`~])(?=!)", " ", text)
    return re.sub(r"(?<!\w)(?=@\S)|(?<!\\)(?=\$(?:ARGUMENTS|\d))", r"\\", text).replace("${", "$\\{")


class SkillFiles:
    """The skills that soulgraph wrote. `routines.json` in the home lists them."""

    def __init__(self, home: Home, call: Call) -> None:
        self._record, self._call = home.root / "routines.json", call

    def listed(self) -> list[SavedRoutine]:
        return [one.to_json() for one in self._read()]

    def save(self, reference: str, name: str | None, folder: Path, place: Place | None, *, write: bool) -> SkillFile:
        """Make a routine's skill in `folder`: the person's `.claude`, or that of the project at `place`."""
        with _lock:
            erasure = self._call(ops.latest_erasure)
            routine = self._call(ops.routine_wording, id=reference, place=place)
            name = routine["name"] if name is None else name.removeprefix("/")
            if not _NAME.fullmatch(name):
                raise SoulgraphError("A name is up to 64 lower-case letters, digits and hyphens. Give another --name.")
            path = folder / "skills" / name / "SKILL.md"
            others = [one for one in self._read() if (one.id, one.path) != (routine["id"], path)]
            self._check_is_free(path, folder / "commands" / f"{name}.md", others)
            content = files.sealed(_SKILL.format(name=name, body=_inert(routine["text"]), seal=files.BLANK_SEAL))
            if write:
                new = _Saved(id=routine["id"], path=path, digest=make_id(routine["text"]), place=place, erasure=erasure)
                self._write([*others, new])  # first, so that no file is ever out of the reach of `forget`
                files.write(path, content)
                self._call(ops.mark_routine, id=new.id, state="saved", place=place)
            return {"name": name, "path": str(path), "content": content, "is_written": write}

    def remove(self, reference: str) -> list[str]:
        """Delete the skills with this name or routine id, and offer their routine again. Return their paths."""
        with _lock:
            saved = self._read()
            found = [one for one in saved if reference.removeprefix("/") in (one.id, one.path.parent.name)]
            if not found:
                raise NotFound(f"No saved routine is called {reference[:70]!r}. `soulgraph routines` lists them.")
            if edited := [one.path for one in found if files.state(one.path) == "edited"]:
                raise SoulgraphError(f"You have edited {edited[0]}, so it was left as it is. Delete it yourself.")
            for one in found:
                _delete(one.path)
                with suppress(NotFound):
                    self._call(ops.mark_routine, id=one.id, state="offered")
            self._write([one for one in saved if one not in found])
            return [str(one.path) for one in found]

    def renew_all(self) -> RenewedFiles:
        """Delete each skill whose words were erased or isolated. One that the person has edited is only listed."""
        result: RenewedFiles = {"renewed": [], "edited": []}
        with _lock:
            if not self._record.exists():
                return result
            erasure, saved, kept = self._call(ops.latest_erasure), self._read(), []
            for one in saved:
                if one.erasure == erasure or self._may_stay(one):
                    kept.append(one.model_copy(update={"erasure": erasure}))
                elif files.state(one.path) == "edited":
                    result["edited"].append(str(one.path))
                else:
                    _delete(one.path)
                    result["renewed"].append(str(one.path))
                    with suppress(NotFound):
                        self._call(ops.mark_routine, id=one.id, state="offered")
            self._write(kept)
        return result

    def _may_stay(self, saved: _Saved) -> bool:
        try:
            return make_id(self._call(ops.routine_wording, id=saved.id, place=saved.place)["text"]) == saved.digest
        except NotFound:
            return False

    def _check_is_free(self, path: Path, command: Path, others: list[_Saved]) -> None:
        """Refuse a name that another skill has, or a command that the skill would hide."""
        is_taken = files.state(path) == "edited" or path.parent.is_symlink() or path in (one.path for one in others)
        if is_taken or command.exists():
            raise SoulgraphError(f"{path if is_taken else command} exists, and was left as it is. Give another --name.")

    def _read(self) -> list[_Saved]:
        """Return the records, without those of files that the person has deleted."""
        saved = _LIST.validate_json(self._record.read_bytes()) if self._record.exists() else []
        return [one for one in saved if files.state(one.path) != "missing"]

    def _write(self, saved: list[_Saved]) -> None:
        if not saved:
            self._record.unlink(missing_ok=True)
        elif not self._record.exists() or self._record.read_bytes() != _LIST.dump_json(saved):
            write_atomically(self._record, _LIST.dump_json(saved))


def _delete(path: Path) -> None:
    path.unlink()
    with suppress(OSError):  # the person keeps other files there
        path.parent.rmdir()
