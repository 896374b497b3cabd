"""Sends this device's rule files, such as CLAUDE.md, to the store whenever they have changed."""

import os
import queue
import socket
import threading
from pathlib import Path
from typing import Any

from soulgraph.config.sections import IngestSettings
from soulgraph.core.foreground import let_hooks_go_first
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place
from soulgraph.core.places import locate
from soulgraph.guards.rule_discovery import RuleFileSet
from soulgraph.ingest.privacy import is_excluded
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call
from soulgraph.reflection.reading.rule_files import WrittenFile
from soulgraph.teams import sending
from soulgraph.teams.rule_folder import Problem
from soulgraph.teams.sending import SentFolder


class RuleFileSync:
    """Checks rule files for changes, either in the background (`sync_later`) or at once (`sync_all`)."""

    def __init__(self, settings: IngestSettings, call: Call) -> None:
        self._settings, self._call, self._lock = settings, call, threading.Lock()
        self._file_sets: dict[str | None, RuleFileSet] = {}  # by the project's root; None for the person's own
        self.broken: dict[str | None, list[Problem]] = {}  # the shared files that cannot be read, likewise
        self._wanted: queue.SimpleQueue[tuple[Place | None, bool]] = queue.SimpleQueue()

    def sync_later(self, place: Place | None, *, thorough: bool) -> None:
        """Have `run` look at the person's own files, and at those of this place. Returns at once."""
        for one in [None, *_with_superprojects(place)]:
            self._wanted.put((one, thorough))

    def run(self, stopping: threading.Event) -> None:
        while True:
            place, thorough = self._wanted.get()
            if stopping.is_set():
                return
            let_hooks_go_first()  # such as the one that has just asked for this
            self._sync(place, thorough=thorough)

    def sync_all(self, cwd: str | None) -> None:
        """Sync the person's own files, those of every known project and those of `cwd`, and wait until that is done."""
        folders = [path for project in self._call(ops.projects) for path in project["paths"] if os.path.isdir(path)]
        places = [locate(folder) for folder in folders]
        if cwd and (here := locate(cwd)).is_root:
            places += _with_superprojects(here)
        for place in dict.fromkeys([None, *places]):
            self._sync(place, thorough=True)

    def _sync(self, place: Place | None, *, thorough: bool) -> None:
        """Send a place's files, or the person's own if `place` is None.

        A `thorough` sync also searches sub-folders for new files, and sends the files even if none has changed.
        """
        root = place.path if place else None
        if place and not (root and os.path.isdir(root)):
            return  # the folder is gone or on another device, which must not retire its rules
        if place and is_excluded(self._settings.exclude, place):
            return
        with self._lock:
            file_set = self._file_sets.setdefault(root, RuleFileSet(Path(root) if root else None))
            if thorough or file_set.changed():
                try:
                    self._send(place, file_set, file_set.read(search=thorough))
                except BaseException:
                    file_set.mark_changed()  # so that the next sync tries again
                    raise

    def _send(self, place: Place | None, file_set: RuleFileSet, files: list[WrittenFile]) -> None:
        former_roots = self._call(ops.note_place, place=place) if place else []
        host = socket.gethostname()
        shelf = make_id(host, str(place.path) if place else "")
        earlier = [make_id(host, str(root)) for root in former_roots]
        more: dict[str, Any] = {"earlier": earlier, "left_out": file_set.left_out}
        if file_set.root:
            file_set.watch_shared_rules()
            rules, problems = sending.read(file_set.root)
            self.broken[str(file_set.root)] = problems
            if rules or problems:  # a server of an earlier release refuses this argument
                more["shared"] = SentFolder(rules, [problem.file for problem in problems])
        self._call(ops.store_rule_files, place=place, shelf=shelf, files=files, **more)


def _with_superprojects(place: Place | None) -> list[Place]:
    """Return the place and, if it is a submodule, its superprojects from the innermost outwards."""
    return [place, *_with_superprojects(place.outer if place.is_submodule else None)] if place else []
