"""Writes down each project's session-start text and active guards, for the hooks that find no daemon.

Both files map a project's folder to its value. A text is kept as Claude Code's hook output, because that is the form
in which devices of release 0.1.0 fetch it. Its "ends" has the end date of each line that has one.
A third file holds the number of waiting reviews, for the status line.
"""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from soulgraph.agents.claude_code.hooks import write_reply
from soulgraph.core.events import Reply, combined
from soulgraph.core.paths import write_atomically
from soulgraph.core.records import Record
from soulgraph.guards.enforcing import NO_PROJECT
from soulgraph.guards.judge import Guard
from soulgraph.guards.repository import GuardRepository
from soulgraph.protocol.results.guards import GuardJson
from soulgraph.recall import principles, session_start
from soulgraph.reflection.principles import explaining
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store


def session_starts(store: Store) -> dict[str, Record]:
    """Return the session-start hook's output for each project folder."""

    def output(project_id: str | None) -> Record:
        reply = write_reply("SessionStart", combined(map(Reply, session_start.texts(store, project_id))))
        ends = {
            f"- {principles.line(one)}": one.ends_at for one in principles.to_tell(store, project_id) if one.ends_at
        }
        return {**reply, "ends": ends} if ends else reply

    return _by_folder(store, output)


def active_guards(store: Store) -> dict[str, list[GuardJson]]:
    """Return the active guards for each project folder, or an empty dict if no guard is active anywhere."""
    guards, known = store.cached(GuardRepository), store.cached(PrincipleCache).all

    def with_end(guard: Guard) -> GuardJson:
        ends_at = known[guard.id].ends_at if guard.id in known else None
        return {**guard.to_json(), "ends_at": ends_at} if ends_at else guard.to_json()

    snapshot = _by_folder(store, lambda project_id: [with_end(one) for one in guards.active(project_id)])
    return snapshot if any(snapshot.values()) else {}


def save_guards(store: Store) -> None:
    save(store.home.guards, active_guards(store))


def save_all(store: Store) -> None:
    with store.reflecting:
        save_guards(store)
        save(store.home.snapshot, session_starts(store))
        save(store.home.reviews, explaining.count_waiting(store))


def save(path: Path, snapshot: Mapping[str, object] | int) -> None:
    """Write the snapshot if it has changed, or delete the file if the snapshot is empty."""
    content = json.dumps(snapshot).encode()
    if not snapshot:
        path.unlink(missing_ok=True)
    elif not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def _by_folder[T](store: Store, of_project: Callable[[str | None], T]) -> dict[str, T]:
    """Map each project's folders to `of_project(id)`, and `NO_PROJECT` to the value for no project."""
    snapshot = {NO_PROJECT: of_project(None)}
    for project in store.projects.all():
        if project.paths:
            snapshot |= dict.fromkeys(project.paths, of_project(project.id))
    return snapshot
