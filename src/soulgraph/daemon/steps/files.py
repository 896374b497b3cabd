"""Steps that tie memories to the files of a repository."""

from collections.abc import Sequence

from soulgraph.core.events import Event, Observed, Reply, ToolCall
from soulgraph.core.items import Item
from soulgraph.daemon.device import Device
from soulgraph.daemon.steps import guarding
from soulgraph.daemon.steps.capture import may_be_kept
from soulgraph.store.store import Store


def observe_call(device: Device, event: ToolCall) -> Observed:
    return guarding.observe_call(device, event)


def give_memories_of_files(store: Store, event: ToolCall) -> Reply | None:
    return None


def look_at_repository(device: Device, event: Event) -> None:
    """Have git asked, in the background, what has left the repository."""
    if event.cwd and event.place and event.place.is_root and may_be_kept(device, event):
        device.repositories.look_later(event.cwd)


def link_memories_to_files(store: Store) -> None:
    pass


def forget_files(store: Store, forgotten: Sequence[Item]) -> None:
    pass
