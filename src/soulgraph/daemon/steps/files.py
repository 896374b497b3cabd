"""Steps that tie memories to the files of a repository."""

from collections.abc import Sequence
from dataclasses import replace

from soulgraph.core.events import Event, Observed, Reply, ToolCall
from soulgraph.core.items import Item
from soulgraph.daemon.device import Device
from soulgraph.daemon.steps import guarding
from soulgraph.daemon.steps.capture import may_be_kept
from soulgraph.graph import files as file_nodes
from soulgraph.guards.disk_workspace import DiskWorkspace
from soulgraph.guards.opened_files import opened_by
from soulgraph.guards.parsed_call import parse_call
from soulgraph.recall import files
from soulgraph.recall.context import RecallContext
from soulgraph.recall.files import OpenedFiles
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.reflection.files import step
from soulgraph.store.store import Store


def observe_call(device: Device, event: ToolCall) -> Observed:
    """Return the call's reminder triggers and, unless capture is paused or excluded, the files that it opens."""
    call = parse_call(event.use, event.cwd, DiskWorkspace.at(event.place))
    observed, opened = guarding.observe_triggers(event, call), opened_by(call)
    return replace(observed, files=tuple(opened)) if opened and may_be_kept(device, event) else observed


def give_memories_of_files(store: Store, event: ToolCall) -> Reply | None:
    """Give the memories about the files that a session or sub-agent opens for the first time since its compaction."""
    if not (event.observed.files and event.session and store.settings.recall.enabled):
        return None
    if not (project_id := store.projects.id_at(event.place)):
        return None
    injected, opened = store.cached(InjectionLog), store.cached(OpenedFiles)
    held, compacted_at = injected.held(event.conversation)
    paths = opened.first_among(event.observed.files, event.conversation, compacted_at, project_id)
    if not paths:
        return None
    held_since = float("inf") if event.subagent else compacted_at
    occasion = RecallContext(project_id, session=event.session, held=held, held_since=held_since)
    if not (chosen := files.choose(store, paths, occasion, store.now())):
        return None
    injected.record(event.conversation, event.hook, project_id, [one.item.id for one in chosen])
    return Reply(files.block(store, chosen))


def look_at_repository(device: Device, event: Event) -> None:
    """Have git asked, in the background, what has left the repository."""
    if event.cwd and event.place and event.place.is_root and may_be_kept(device, event):
        device.repositories.look_later(event.cwd)


def link_memories_to_files(store: Store) -> None:
    """Link each decision, lesson and correction of the sessions that have changed to the files that it is about."""
    step.run(store)


def forget_files(store: Store, forgotten: Sequence[Item]) -> None:
    """Delete the files that only the forgotten memories were about."""
    file_nodes.unlink(store.graph, (item.id for item in forgotten if item.kind != "episode"))
    step.drop_unlinked_files(store)
