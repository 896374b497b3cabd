"""Export and restore. An export is JSON Lines: a header, the records of `graph.transfer`, and an end mark."""

import tempfile
import threading
import time
from collections.abc import Iterable, Sequence
from typing import IO, Any

import orjson

from soulgraph import __version__
from soulgraph.config import progress
from soulgraph.config.errors import SoulgraphError
from soulgraph.graph import episodes, transfer
from soulgraph.graph.connection import FORMAT, refuse_newer
from soulgraph.graph.model import Item
from soulgraph.graph.nodes import from_node
from soulgraph.graph.transfer import Record
from soulgraph.store.forgetting import PLAN, Cleaner
from soulgraph.store.store import CURSOR, REVISIT, Store

HEADER, END = "soulgraph_export", "soulgraph_export_end"
PAGE = 4 * 2**20
CONSENT = ("model:consent", "model:since")  # given for one home and its model
LOCAL_STATE = (CURSOR, REVISIT, PLAN, "failed_steps", *CONSENT)  # means nothing in another store
PATIENCE = 60  # seconds for which reflection waits for a restore's next batch


class Exports:
    """Exports being fetched, a page at a time. Each is a consistent copy, in a file that has no name on the disk."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[str, IO[bytes]] = {}
        self._lock = threading.Lock()

    def page(self, name: str, offset: int) -> str:
        """Whole lines from this byte on; empty at the end."""
        with self._lock:
            if not offset:
                self._open[name] = self._write()
            if name not in self._open:
                raise SoulgraphError("The memory was restarted or changed during the export. Run it again.")
            self._open[name].seek(offset)
            lines = self._open[name].readlines(PAGE)
            if not lines:
                self._open.pop(name).close()
            return b"".join(lines).decode()

    def _write(self) -> IO[bytes]:
        store = self._store
        file = tempfile.TemporaryFile(dir=store.home.root)  # noqa: SIM115
        with store.reflecting, store.writing():
            file.write(orjson.dumps({HEADER: FORMAT, "version": __version__}) + b"\n")
            for number, record in enumerate(transfer.records(store.graph)):
                if not _is_local(record):
                    file.write(orjson.dumps(record) + b"\n")
                progress.report("Exporting", number, max(number + 1, 3 * store.graph.last_seq))
            file.write(orjson.dumps({END: True}) + b"\n")
        return file


class Restorer:
    """Adds an export's records to a store. What the store already has, or has forgotten, stays as it is."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept_out: dict[str, Item] = {}

    def add(self, records: Sequence[Record], cleaners: Iterable[Cleaner]) -> dict[str, Any]:
        store, complete = self._store, any(END in record for record in records)
        with store.reflecting, store.writing():
            store.busy_until = time.monotonic() + PATIENCE  # half an export must not be reflected on
            try:
                for record in records:
                    refuse_newer(record.get(HEADER, FORMAT))
                added = self._add_nodes([record for record in records if "node" in record and not _is_local(record)])
                transfer.write_edges(store.graph, [record for record in records if "edge" in record])
            except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
                raise SoulgraphError(f"a record in this export is damaged ({error!r:.80}). Export it again.") from None
            store.projects.reload()
            if complete:
                self._finish(cleaners)
        return {"episodes": sum(item.kind == "episode" for item in added), "complete": complete}

    def _add_nodes(self, nodes: Sequence[Record]) -> list[Item]:
        graph, new, added = self._store.graph, [], []
        nodes = transfer.absent(graph, nodes)
        forgotten = episodes.known(graph, {key for node in nodes for key in _rests_on(node)}, "Forgotten")
        with graph.numbering(sum("seq" in node["properties"] for node in nodes)) as seqs:
            for node in nodes:
                if "seq" in node["properties"]:
                    node["properties"]["seq"] = next(seqs)
                found = [from_node(node["properties"], graph.project_names)] if "Item" in node["node"] else []
                if forgotten.isdisjoint(_rests_on(node)):
                    new.append(node)
                    added += found
                else:
                    self._kept_out |= {item.id: item for item in found}
            transfer.write_nodes(graph, new)
        self._store.announce(added)
        return added

    def _finish(self, cleaners: Iterable[Cleaner]) -> None:
        store = self._store
        if kept_out := list(self._kept_out.values()):
            for clean in cleaners:
                clean(store, kept_out)
            episodes.rechain(store.graph, map(episodes.thread_id, episodes.only_episodes(kept_out)))
        store.reload()
        store.busy_until = 0
        store.announce([])


def _is_local(record: Record) -> bool:
    return record.get("node") == ["State"] and record["properties"]["uuid"].startswith(LOCAL_STATE)


def _rests_on(node: Record) -> list[str]:
    return [node["properties"]["uuid"], *node["properties"].get("sources", ())]
