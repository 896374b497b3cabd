"""Ops that bring conversations and files into the memory."""

from pathlib import Path
from typing import Annotated

from pydantic import StringConstraints

from soulgraph.core.items import ItemJson
from soulgraph.core.kinds import Group
from soulgraph.core.messages import Action, DocumentVersion, Message, Place, Rewind
from soulgraph.daemon import hooks
from soulgraph.daemon.device import Device
from soulgraph.daemon.op import device_op, store_op
from soulgraph.graph import episodes
from soulgraph.ingest.redact import compile_again, redact
from soulgraph.ingest.sources import history_paths
from soulgraph.protocol import ops
from soulgraph.protocol.calls import Caller
from soulgraph.protocol.results.store import Added, ImportResult, IndexStatus, LastEdit
from soulgraph.reflection import rewinds
from soulgraph.reflection.helper_sessions import prompts_of_programs
from soulgraph.reflection.signals import edit_watch
from soulgraph.store import documents, saving
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type SavedText = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1_000_000)]


@device_op()
def import_(device: Device, *, paths: list[Path], wait: bool = True, again: bool = False) -> ImportResult:
    """Import the files at these absolute paths or, with none, this device's history.

    Without `wait`, it returns before the new items are embedded.
    """
    device.repair.run()
    report = device.collector.collect(paths or history_paths(), again=again)
    device.repair.run(again="export" in report.formats)  # an export may come from release 0.1.0
    compile_again()
    if wait:
        device.call(ops.settle)
    return report.to_json()


@device_op()
def capture_now(device: Device) -> None:
    """Returns once all that hooks have reported so far is stored."""
    device.live_capture.catch_up(early=True)


@device_op()
def replay_spool(device: Device) -> None:
    hooks.replay_spool(device)


@device_op()
def repair_old_imports(device: Device) -> None:
    """Mark the messages that release 0.1.0 wrongly stored as the person's. Returns when that is done."""
    if not device.settings.blocks_capture:
        device.repair.run()


@device_op()
def save(
    device: Device,
    caller: Caller,
    *,
    text: SavedText,
    project: str | None = None,
    group: Group = "raw",
    everywhere: bool = False,
) -> ItemJson:
    """Save a memory for the named project, or for all with `everywhere`, or else for the caller's project."""
    call = device.call.on_behalf_of(caller)
    return call(ops.store_saved, text=redact(text), group=group, project=project, everywhere=everywhere)


@store_op()
def store_saved(
    store: Store,
    view: Visibility,
    *,
    text: SavedText,
    group: Group,
    project: str | None = None,
    everywhere: bool = False,
) -> ItemJson:
    """The store's half of `save`."""
    wanted: Place | None
    if project:
        wanted = Place(project)
    elif everywhere:
        wanted = None
    else:
        wanted = view.caller.place
    return saving.save(store, text, group, view.destination(wanted)).to_json()


@store_op()
def add(store: Store, *, messages: list[Message], actions: list[Action] | None = None) -> Added:
    return store.add(messages, actions or ())


@store_op()
def settle(store: Store) -> IndexStatus:
    """Returns once all that is stored has its vectors."""
    store.embed_pending()
    return store.index.status()


@store_op()
def store_id(store: Store) -> str:
    return store.graph.store_id


@store_op()
def revise_documents(store: Store, *, versions: list[DocumentVersion]) -> None:
    for version in versions:
        documents.revise(store, version)


@store_op()
def abandon(store: Store, *, taken_back: list[Rewind]) -> None:
    """Mark the messages that the person took back."""
    rewinds.mark(store, taken_back)


@store_op()
def add_attachments(store: Store, *, messages: list[Message]) -> None:
    documents.add_attachments(store, messages)


@store_op()
def stored_sessions(store: Store) -> list[str]:
    return [row["session"] for row in episodes.sessions(store.graph)]


@store_op()
def disown(store: Store, *, ids: list[str], without_transcript: list[str]) -> None:
    """Mark the prompts in `ids` as sent by a program, and not typed by the person.

    The prompts of any session in `without_transcript` that looks like another tool's are marked too.
    """
    rewinds.disown(store, [*ids, *(prompt.id for prompt in prompts_of_programs(store, without_transcript))])


@device_op()
def compare_files_now(device: Device) -> None:
    """Returns once the edits of the turns that hooks have reported are compared with the files."""
    device.edit_watch.catch_up()


@store_op()
def last_edits(store: Store, *, session: str) -> list[LastEdit]:
    return edit_watch.last_edits(store, session)


@store_op()
def store_reworks(store: Store, *, session: str, reworks: list[edit_watch.SeenRework]) -> None:
    edit_watch.store_reworks(store, session, reworks)
