"""Export and restore. `graph.transfer` describes the file."""

import threading
import time
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import batched, chain

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.items import Item
from soulgraph.graph import episodes, items, transfer
from soulgraph.graph.connection import FORMAT, refuse_newer
from soulgraph.graph.nodes import from_node
from soulgraph.graph.transfer import END, HEADER, ExportRecord
from soulgraph.protocol.results.store import Restored
from soulgraph.store import erasures, forget_plan
from soulgraph.store.cached import Cached
from soulgraph.store.forget_plan import ForgetPlan
from soulgraph.store.forgetting import PLAN, Cleaner
from soulgraph.store.store import CURSOR, REVISIT, UNLINKED, Store

PAGE = 2000  # records
CONSENT = ("model:consent", "model:since")  # state keys; consent is given for one home and its model
# Prefixes of the state keys that mean nothing in another store, and so are neither exported nor restored.
LOCAL_STATE = (CURSOR, REVISIT, UNLINKED, PLAN, erasures.LATEST, "isolation:", "redaction:", "failed_steps", *CONSENT)
RESTORE_WAIT = 60  # seconds for which reflection waits for a restore's next batch


class Exports(Cached):
    """Exports being fetched, a page at a time. Each is a consistent copy, kept in memory as the disk may be full."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._open: dict[str, dict[int, bytes]] = {}  # by name, each one's pages by their offsets
        self._lock = threading.Lock()

    def page(self, name: str, offset: int) -> str:
        """Return the page of whole lines that starts at this byte, or "" at the end. Offset 0 starts a new export."""
        with self._lock:
            if not offset:
                # Only the latest other export is kept. Older ones are taken to be abandoned.
                latest = dict(list(self._open.items())[-1:])
                self._open = latest | {name: self._pages()}
            if offset not in self._open.get(name, ()):
                raise SoulgraphError("The memory was restarted or changed during the export. Run it again.")
            if not (page := zlib.decompress(self._open[name][offset])):
                del self._open[name]
            return page.decode()

    def _pages(self) -> dict[int, bytes]:
        """Return the whole export as compressed pages, by offset. The last page is empty."""
        pages, offset = {}, 0
        with self._store.reflecting, self._store.without_writers():
            export = transfer.lines(self._store.graph, FORMAT, "Exporting", _is_local)
            for lines in chain(batched(export, PAGE), [()]):
                page = b"".join(lines)
                pages[offset] = zlib.compress(page, level=1)
                offset += len(page)
        return pages


class Restorer(Cached):
    """Adds an export's records to a store.

    What the store already has stays as it is, unless privacy says otherwise: what either side has isolated is
    isolated, and what either has forgotten is forgotten.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept_out: dict[str, Item] = {}  # by id: the export's items that this store has forgotten
        self._marks: list[str] = []  # the ids of the export's `Forgotten` nodes

    def add(self, records: Sequence[ExportRecord], cleaners: Iterable[Cleaner]) -> Restored:
        """Store one batch of records. The batch that has the end mark finishes the restore."""
        store, complete = self._store, any(END in record for record in records)
        with store.reflecting, store.writing():
            store.busy_until = time.monotonic() + RESTORE_WAIT  # half an export must not be reflected on
            try:
                for record in records:
                    refuse_newer(record.get(HEADER, FORMAT))
                added = self._add_nodes([record for record in records if "node" in record and not _is_local(record)])
                transfer.write_edges(store.graph, [record for record in records if "edge" in record])
            except (KeyError, IndexError, TypeError, ValueError, AttributeError) as error:
                raise SoulgraphError(f"a record in this export is damaged ({error!r:.80}). Export it again.") from None
            store.projects.reload()
            self._keep_isolation(record["properties"] for record in records if record.get("node") == ["Project"])
            if complete:
                self._finish(cleaners)
        return {"episodes": sum(item.kind == "episode" for item in added), "complete": complete}

    def _keep_isolation(self, exported: Iterable[ExportRecord]) -> None:
        """Isolate each stored project that is isolated in the export."""
        for theirs in (project for project in exported if project.get("isolated")):
            for ours in self._store.projects.all():
                if ours.id == theirs["uuid"] or set(ours.aliases) & set(theirs["aliases"]):
                    self._store.projects.save(replace(ours, isolated=True))

    def plan_for_forgotten(self) -> ForgetPlan:
        """Return the plan to forget what this store holds and the export had forgotten."""
        graph = self._store.graph
        acted = sorted(episodes.existing_ids(graph, self._marks, "Action"))
        held = items.by_id(graph, self._marks)
        return forget_plan.with_dependents(self._store, held, acted) if held or acted else ForgetPlan([])

    def _add_nodes(self, nodes: Sequence[ExportRecord]) -> list[Item]:
        """Write the nodes that are neither stored nor forgotten, with new seqs. Returns the items among them."""
        graph, new, added = self._store.graph, [], []
        self._marks += [node["properties"]["uuid"] for node in nodes if node["node"] == ["Forgotten"]]
        nodes = transfer.absent(graph, nodes)
        forgotten = episodes.existing_ids(
            graph, {key for node in nodes for key in _own_and_source_ids(node)}, "Forgotten"
        )
        with graph.reserve_seqs(sum("seq" in node["properties"] for node in nodes)) as seqs:
            for node in nodes:
                if "seq" in node["properties"]:
                    node["properties"]["seq"] = next(seqs)
                found = [from_node(node["properties"], graph.project_names)] if "Item" in node["node"] else []
                if forgotten.isdisjoint(_own_and_source_ids(node)):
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


def _is_local(record: ExportRecord) -> bool:
    return record.get("node") == ["State"] and record["properties"]["uuid"].startswith(LOCAL_STATE)


def _own_and_source_ids(node: ExportRecord) -> list[str]:
    return [node["properties"]["uuid"], *node["properties"].get("sources", ())]
