"""soulgraph from Python. Like the command line, it is a client of the daemon, which it starts when needed."""

import os
import uuid
from datetime import datetime
from pathlib import Path
from typing import Any, NotRequired, TypedDict, cast

from soulgraph.core.errors import NotFound, SoulgraphError, Unavailable
from soulgraph.core.kinds import Group, Kind
from soulgraph.core.paths import Home
from soulgraph.daemon.client import Client
from soulgraph.protocol import ops

__all__ = ["Decision", "Item", "Memory", "NotFound", "Principle", "Recalled", "SoulgraphError", "Unavailable"]


class Item(TypedDict):
    id: str
    kind: Kind
    group: Group
    project: str | None
    session: str | None
    time: str
    role: str | None
    text: str
    source_id: str | None
    evidence: NotRequired[list[str]]


class Principle(Item):
    status: str
    confidence: int
    scope: str


class Decision(Item):
    valid_at: str
    invalid_at: str | None


class Recalled(TypedDict):
    context: str
    results: list[Item]


class Memory:
    """The memory in `home`, or in $SOULGRAPH_HOME. Results have the shapes of the commands' `--json` output."""

    def __init__(self, home: str | Path | None = None) -> None:
        self._call = Client(Home(home)).call

    def import_paths(self, *paths: str | Path) -> int:
        """Import files or folders, and return the number of new episodes. With none, this device's history.

        If a file cannot be read, the others are still imported before the error is raised.
        """
        report = self._call(ops.import_, paths=[Path(os.path.abspath(path)) for path in paths])
        if report["errors"]:
            raise SoulgraphError("\n".join(report["errors"]))
        return report["episodes"]

    def save(self, text: str, *, project: str | None = None, group: Group = "raw") -> Item:
        return cast(Item, self._call(ops.save, text=text, project=project, group=group))

    def search(
        self,
        query: str,
        *,
        project: str | None = None,
        kind: Kind | None = None,
        group: Group | None = None,
        as_of: datetime | None = None,
        limit: int = 10,
    ) -> list[Item]:
        found = self._call(
            ops.search, query=query, project=project, kind=kind, group=group, as_of=_iso(as_of), limit=limit
        )
        return cast(list[Item], found["results"])

    def recall(self, prompt: str, *, project: str | None = None, as_of: datetime | None = None) -> Recalled:
        """Return what the hook would add to this prompt, which is often nothing."""
        return cast(Recalled, self._call(ops.recall, query=prompt, project=project, as_of=_iso(as_of)))

    def reflect(self) -> None:
        """Return once principles and decisions are up to date with all that is stored."""
        self._call(ops.repair_old_imports)
        self._call(ops.reflect)

    def principles(self, *, project: str | None = None) -> list[Principle]:
        return cast(list[Principle], self._call(ops.principles, project=project))

    def decisions(
        self,
        query: str | None = None,
        *,
        project: str | None = None,
        as_of: datetime | None = None,
        history: bool = False,
    ) -> list[Decision]:
        found = self._call(ops.decisions, query=query, project=project, as_of=_iso(as_of), history=history)
        return cast(list[Decision], found)

    def forget(self, item_id: str) -> None:
        """Erase an item and all that was derived from it, for good and without asking."""
        self._call(ops.forget, id=item_id, confirm=True, request=uuid.uuid4().hex)
        self._call(ops.purge)

    def status(self) -> dict[str, Any]:
        return cast(dict[str, Any], self._call(ops.status))


def _iso(time: datetime | None) -> str | None:
    return time.isoformat() if time else None
