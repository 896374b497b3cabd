"""Adopts the rules in CLAUDE.md and its like, and follows edits to them."""

import os
import queue
import socket
import threading
from pathlib import Path

from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place
from soulgraph.core.places import locate
from soulgraph.daemon.device import Device
from soulgraph.daemon.events import HookEvent
from soulgraph.daemon.registry import device_hook, device_op, device_service, on_forget, op
from soulgraph.guards.adopt import adopt, adopt_files, forget, shelf_of
from soulgraph.guards.reminders import Reminders
from soulgraph.guards.rule_discovery import RuleFileSet, WrittenRule
from soulgraph.ingest.privacy import is_excluded
from soulgraph.reflection.reading.rule_files import RuleFile, WrittenFile
from soulgraph.store.store import Store

on_forget.at(10)(forget)  # while the findings that tie a rule to its lines are still there


class RuleFileSync:
    """Sends a shelf's files to the store when they have changed. Hooks only ask for that, and never wait."""

    def __init__(self, device: Device) -> None:
        self._device, self._lock = device, threading.Lock()
        self._shelves: dict[str | None, RuleFileSet] = {}
        self.wanted: queue.SimpleQueue[tuple[Place | None, bool]] = queue.SimpleQueue()

    def sync(self, place: Place | None, *, thorough: bool) -> None:
        """With no place, the person's own files."""
        root = place.path if place else None
        if place and not (root and os.path.isdir(root)):
            return  # a folder that is gone, or on another device, retires nothing
        if place and is_excluded(self._device.settings.ingest.exclude, place):
            return
        with self._lock:
            shelf = self._shelves.setdefault(root, RuleFileSet(Path(root) if root else None))
            if thorough or shelf.changed():
                try:
                    self._send(place, shelf, shelf.read(search=thorough))
                except BaseException:
                    shelf.forget()
                    raise

    def _send(self, place: Place | None, shelf: RuleFileSet, files: list[WrittenFile]) -> None:
        former = self._device.call("note_place", place=place) if place else []
        name, *earlier = (make_id(socket.gethostname(), str(root)) for root in [place.path if place else "", *former])
        self._device.call(
            "store_rule_files", place=place, shelf=name, files=files, earlier=earlier, left_out=shelf.left_out
        )


def _with_superprojects(place: Place | None) -> list[Place]:
    return [place, *_with_superprojects(place.outer if place.is_submodule else None)] if place else []


@op
def store_rule_files(
    store: Store,
    *,
    place: Place | None,
    shelf: str,
    files: list[WrittenFile],
    earlier: list[str] | None = None,
    left_out: list[str] | None = None,
) -> None:
    """`earlier` are the shelf's names from before its folder was moved, and `left_out` is `RuleFileSet.left_out`."""
    if place and store.projects.owner(place) != place:
        return  # a submodule's files come with those of the repository around it
    if place and not files and not left_out and not store.projects.find(place):
        return
    project_id = store.projects.resolve(place).id if place else None
    store.part(Reminders).left_out[project_id] = left_out or []
    shelf = shelf_of(store, project_id, shelf, earlier or ())
    adopt_files(store, project_id, shelf, [RuleFile(shelf, project_id, file) for file in files])


@op
def store_rules(store: Store, *, place: Place | None, shelf: str, rules: list[WrittenRule]) -> None:
    """For a connected device of release 0.1.0."""
    if place and not rules and not store.projects.find(place):
        return
    adopt(store, store.projects.resolve(place).id if place else None, shelf, rules)


@device_op
def adopt_rules(device: Device, *, cwd: str | None = None) -> None:
    """Returns once the person's files, those of every known project and those of `cwd` have been read."""
    folders = [path for project in device.call("projects") for path in project["paths"] if os.path.isdir(path)]
    places = [locate(folder) for folder in folders]
    if cwd and (here := locate(cwd)).is_root:
        places += _with_superprojects(here)
    for place in dict.fromkeys([None, *places]):
        device.part(RuleFileSync).sync(place, thorough=True)


@device_hook("SessionStart", "UserPromptSubmit", "Stop")
def look_at_rule_files(device: Device, event: HookEvent) -> None:
    for place in [None, *_with_superprojects(event.place)]:
        device.part(RuleFileSync).wanted.put((place, event.name == "SessionStart"))


@device_service
def keep_rules_current(device: Device, stopping: threading.Event) -> None:
    sync = device.part(RuleFileSync)
    while True:
        place, thorough = sync.wanted.get()
        if stopping.is_set():
            return
        sync.sync(place, thorough=thorough)
