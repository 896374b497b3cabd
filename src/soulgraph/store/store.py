"""The store: the one object through which features read and write the memory."""

import threading
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import batched
from typing import cast

from soulgraph.config.settings import Settings
from soulgraph.core import progress
from soulgraph.core.errors import Unavailable
from soulgraph.core.foreground import let_hooks_go_first
from soulgraph.core.items import Episode, Item
from soulgraph.core.messages import Action, Message
from soulgraph.core.paths import Home
from soulgraph.graph import actions as action_nodes
from soulgraph.graph import episodes, items
from soulgraph.graph.connection import FORMAT, Graph, refuse_newer
from soulgraph.graph.embedded import LOG_GROWTH_WHILE_WRITING, EmbeddedDatabase, stamped_format
from soulgraph.graph.items import BATCH, INDEXED_KINDS, WRITE_BATCH, Link
from soulgraph.graph.nodes import storable
from soulgraph.graph.state import State
from soulgraph.index.index import Index
from soulgraph.protocol.results.store import Added
from soulgraph.store import migration
from soulgraph.store.admission import admit
from soulgraph.store.cached import Cached
from soulgraph.store.nudges import Nudges
from soulgraph.store.overtaking import Overtaken, Overtaking
from soulgraph.store.projects import Projects
from soulgraph.store.reflection_lock import ReflectionLock
from soulgraph.store.usage import UsageLog

# Keys in `Store.state`, or their prefixes.
CURSOR = "cursor:"  # the last seq that a step has processed
REVISIT = "revisit:"  # the sessions that a step must process again
UNLINKED = "unlinked"  # the edges that a `put` has not written yet
_SELF_MANAGED_CURSORS = ("cursor:profile", "cursor:tier:")  # their features move them without `unprocessed_episodes`

TIME_DIGITS = 5  # decimal places kept of a time, since FalkorDB returns only fifteen digits of a number
_LOG_CHECK_INTERVAL = 1000  # seqs between checks of the size of the database's append-only log


class Store:
    """The open memory of one home: its graph, search index, projects, state and caches.

    The constructor starts the embedded database, unless the settings name a server.
    """

    def __init__(self, home: Home, settings: Settings, clock: Callable[[], float] = time.time) -> None:
        self.home, self.settings, self.clock = home, settings, clock
        self.failures: dict[str, str] = {}  # by subject: what has stopped working, and how to fix it
        self.listeners: list[Callable[[Sequence[Item]], None]] = []  # see `announce`
        self.closed = False
        self.busy_until = 0.0  # on the monotonic clock; background reflection waits until then
        self._reflecting = ReflectionLock()
        self._overtaking = Overtaking()
        self._writing = threading.RLock()
        self._embedding = threading.Lock()
        self._index_is_behind = False
        self._log_checked_at = 0  # a seq
        self._cached: dict[type[Cached], Cached] = {}
        # One for each class, so that a prompt does not wait for a slow cache that it has no use for.
        self._cache_locks: dict[type[Cached], threading.RLock] = {}
        home.create()
        url = settings.database.url
        with ExitStack() as opened:
            self.database: EmbeddedDatabase | None = None
            if url:
                self.graph = Graph(url)
            else:
                refuse_newer(stamped_format(home.database))  # before a server can touch the files
                self.database = EmbeddedDatabase(home.database, home.socket("db.sock"))
                opened.callback(self.database.stop)
                self.graph = Graph(self.database.socket)
            opened.callback(self.graph.close)
            migration.bring_up_to_date(home, self.graph, self.database)
            if self.database:
                self.database.stamp(FORMAT)
                if self.database.lost_writes_marker.exists():
                    self.graph.renew_id()
                    self.database.lost_writes_marker.unlink()
            self.projects = Projects(self.graph)
            self.state = State(self.graph)
            self.nudges = Nudges(self.state, settings.daily_nudges, self.now)
            self.usage = UsageLog(home, self.now)
            self.usage.begin()
            self.index = Index(home.index, self.graph, settings)
            opened.callback(self.index.close)
            self.index.catch_up()
            self._opened = opened.pop_all()

    def now(self) -> float:
        return self.clock()

    @property
    def reflecting(self) -> AbstractContextManager[None]:
        """The lock to hold while deriving items from episodes, or deleting episodes. Take it before `writing`."""
        return self._hold_reflecting(urgent=False)

    @property
    def interrupting(self) -> AbstractContextManager[None]:
        """`reflecting`, for a short change that a person waits for. A reflection lets it in at its next `give_way`."""
        return self._hold_reflecting(urgent=True)

    @contextmanager
    def _hold_reflecting(self, *, urgent: bool) -> Iterator[None]:
        with self._reflecting.held(urgent=urgent) as is_first:
            if is_first:
                self.recover()
            yield

    @contextmanager
    def overtaking(self) -> Iterator[None]:
        """`reflecting`, for a `forget`. A job that runs in `restarting` stops for it at its next `give_way`."""
        with self._overtaking.as_forget(), self.reflecting:
            yield

    def restarting[T](self, job: Callable[[], T]) -> T:
        """Run a long job with `reflecting` held. If a `forget` is `overtaking` it, run it again afterwards."""
        while True:
            with suppress(Overtaken), self._reflecting.held() as is_first:
                if not is_first:  # the caller's own hold would keep the `forget` out
                    return job()
                with self._overtaking.as_job():
                    self.recover()
                    return job()
            self._overtaking.wait_for_forgets()

    def give_way(self) -> None:
        """Let the changes that are `interrupting` go first. Call it between pieces of work, without `writing`."""
        let_hooks_go_first()
        self._overtaking.check()
        if self._reflecting.give_way():
            self.recover()

    def recover(self) -> None:
        """Reload after a failed write, since the caches may be ahead of the graph. Also finish an interrupted `put`."""
        if self.graph.has_failed:
            self.graph.has_failed = False
            self.reload()
        if self.state.get(UNLINKED):
            self._finish_linking()

    def cached[T: Cached](self, kind: type[T]) -> T:
        """The store's one instance of this class. It is made on first use, and again after `reload`."""
        while (found := self._cached.get(kind)) is None:
            with self._cache_locks.setdefault(kind, threading.RLock()):
                instances = self._cached
                if kind not in instances:
                    instances[kind] = kind(self)  # if a `reload` comes meanwhile, this one is dropped with the others
        return cast(T, found)

    def discard(self, *kinds: type[Cached]) -> None:
        """Drop the instances of these classes, so that they are made again on their next use."""
        for kind in kinds:
            with self._cache_locks.setdefault(kind, threading.RLock()):
                self._cached.pop(kind, None)

    def reload(self, keep: Collection[type[Cached]] = ()) -> None:
        """Drop all that is held in memory, after the graph was changed wholesale, except the caches in `keep`."""
        with self._writing:
            self.projects.reload()
            self.state.reload()
            self._cached = {kind: one for kind, one in self._cached.copy().items() if kind in keep}

    def add(self, messages: Iterable[Message], actions: Iterable[Action] = ()) -> Added:
        """Store what is new. On return it is on the disk and found by keyword; vectors follow."""
        acted = sum(self._add_actions(batch) for batch in batched(actions, BATCH))
        return {"episodes": sum(map(self._add_messages, batched(messages, WRITE_BATCH))), "actions": acted}

    def _add_messages(self, messages: Sequence[Message]) -> int:
        with self.writing():
            admitted = admit(self.graph, messages)
            if not admitted.new:
                return 0
            if admitted.displaced:
                self.remove(episode.id for episode in admitted.displaced)
            places = dict.fromkeys(message.place for message in admitted.new if message.place)
            projects = {place: self.projects.resolve(place) for place in places}
            with self.graph.reserve_seqs(len(admitted.new)) as seqs:
                new = [_episode(m, projects[m.place].id if m.place else None, next(seqs)) for m in admitted.new]
                new = episodes.append(self.graph, new)
            self.announce(new)
        return max(0, len(new) - len(admitted.displaced))

    def _add_actions(self, actions: Sequence[Action]) -> int:
        with self.writing():
            stored = action_nodes.results(self.graph, actions)
            changed = {a.id: a for a in actions if a.id not in stored or stored[a.id].lacks(a)}
            for forgotten in episodes.existing_ids(self.graph, changed, "Forgotten"):
                del changed[forgotten]
            if changed:
                with self.graph.reserve_seqs(len(changed)) as seqs:
                    action_nodes.write(self.graph, list(changed.values()), seqs)
        return len(changed.keys() - stored.keys())

    def put[T: Item](self, derived: Iterable[T], links: Iterable[Link] = ()) -> list[T]:
        """Create or replace derived items by id, and return them as stored. Unchanged ones cost no write.

        An item that the person has forgotten by its id, or whose evidence is abandoned, is not written, and is returned
        with a `seq` of 0.
        A link replaces the other edges of its relation that leave its source.
        """
        unique, edges = {item.id: item for item in derived}.values(), list(links)
        if not edges:
            return [item for batch in batched(unique, BATCH) for item in self._put(batch)]
        with self.writing():
            # Nodes and edges take several queries. The edges are noted first, so that a failure in between loses none.
            self._finish_linking()
            self.state.set(UNLINKED, [list(edge) for edge in edges])
            targets = {edge.target for edge in edges}  # they go first, so that no stored source lacks its target
            ordered = sorted(unique, key=lambda item: item.id not in targets)
            stored = {item.id: item for batch in batched(ordered, BATCH) for item in self._put(batch)}
            self._finish_linking()
        return [stored[item.id] for item in unique]

    def _finish_linking(self) -> None:
        """Write the edges that `put` noted in the state, and remove the note."""
        with self._writing:
            if edges := self.state.get(UNLINKED):
                items.link(self.graph, (Link(*edge) for edge in edges))
                self.state.delete(UNLINKED)

    def _put[T: Item](self, batch: Sequence[T]) -> list[T]:
        with self.writing():
            old = {item.id: item for item in items.by_id(self.graph, (item.id for item in batch))}
            cited = items.source_ids(self.graph, (source for item in batch for source in item.sources))
            stored = {item.id: self._with_stored_fields(item, old.get(item.id), cited) for item in batch}
            refused = self._refused([item for item in stored.values() if item.id not in old])
            changed = [item for item in stored.values() if item != old.get(item.id) and item.id not in refused]
            if changed:
                renumbered = [item.id for item in changed if not item.seq]
                with self.graph.reserve_seqs(len(renumbered)) as seqs:
                    stored |= {key: replace(stored[key], seq=next(seqs)) for key in renumbered}
                    items.write(self.graph, (stored[item.id] for item in changed))
                self.index.remove([old[key].seq for key in renumbered if key in old and old[key].kind in INDEXED_KINDS])
                self.announce([stored[key] for key in renumbered])
            return list(stored.values())

    def _refused(self, new: Sequence[Item]) -> set[str]:
        """Return the ids of the new items that must not be stored: forgotten, or resting on an abandoned episode."""
        claims = [item for item in new if item.is_removed_on_rewind]
        abandoned = episodes.abandoned(self.graph, {source for item in claims for source in item.sources})
        forgotten = episodes.existing_ids(self.graph, (item.id for item in new), "Forgotten")
        return forgotten | {item.id for item in claims if abandoned.intersection(item.sources)}

    def _with_stored_fields[T: Item](self, item: T, old: Item | None, cited: dict[str, str]) -> T:
        """Return the item with the fields that the store fills in. `cited` maps stored episodes to their source ids.

        It keeps the seq of its `old` version unless its text, times or project changed. Otherwise its seq is 0.
        """
        text, sources = storable(item.text), tuple(source for source in item.sources if source in cited)
        at, until = round(item.at, TIME_DIGITS), item.until and round(item.until, TIME_DIGITS)
        same = old and (old.text, old.at, old.until, old.project_id) == (text, at, until, item.project_id)
        return replace(
            item,
            text=text,
            at=at,
            until=until,
            sources=sources,
            evidence=tuple(cited[source] for source in sources),
            project=self.graph.project_names.get(item.project_id or ""),
            seq=old.seq if old and same else 0,
        )

    def remove(self, ids: Iterable[str]) -> None:
        """Delete items that are no longer derived. What a person wants gone goes through `forget`."""
        with self.writing():
            found = items.by_id(self.graph, ids)
            if found:
                items.delete(self.graph, (item.id for item in found))
                episodes.rechain(self.graph, map(episodes.thread_id, episodes.only_episodes(found)))
                self.index.remove([item.seq for item in found if item.kind in INDEXED_KINDS])
                self.announce([])

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Hold the write lock. A failed write may still have reached the graph, so the next one updates the index."""
        with self._writing:
            if self.closed:
                raise Unavailable("The daemon is stopping. Try again.")
            if self._index_is_behind or self.index.is_gone:
                self.index.catch_up()
                self._index_is_behind = False
            self._compact_log_if_due()
            try:
                yield
            except BaseException:
                self._index_is_behind = self.graph.has_failed = True
                raise

    @contextmanager
    def without_writers(self) -> Iterator[None]:
        """Hold the write lock to read a consistent graph. Unlike `writing`, this needs no room on the disk."""
        with self._writing:
            yield

    def _compact_log_if_due(self) -> None:
        """Rewrite the database's append-only log when it has grown long or has a new index, to keep a restart quick.

        A database index that is created in the log is not used during the replay, which then takes quadratic time.
        """
        is_check_due = self.graph.last_seq > self._log_checked_at + _LOG_CHECK_INTERVAL
        if self.database and (self.graph.has_new_index or is_check_due):
            self.database.compact(0 if self.graph.has_new_index else LOG_GROWTH_WHILE_WRITING)
            self.graph.has_new_index, self._log_checked_at = False, self.graph.last_seq

    def announce(self, new: Sequence[Item]) -> None:
        """Add items that have a new seq to the search index, and pass them to the listeners.

        After a removal or another change, call it with no items to wake the listeners.
        """
        if indexed := [item for item in new if item.kind in INDEXED_KINDS]:
            self.index.add(indexed)
        for listener in self.listeners:
            listener(new)

    def unprocessed_episodes(self, cursor: str, size: int = 500) -> Iterator[list[Episode]]:
        """Yield, in batches, the sessions to `revisit` and then the episodes stored after this cursor, in order of seq.

        The cursor moves past a batch only when the next is asked for, so work that fails or is killed gets it again.
        """
        if sessions := self.state.get(REVISIT + cursor):
            for session in sessions:
                yield from map(list, batched(episodes.select(self.graph, session=session), size))
            self.state.delete(REVISIT + cursor)
        start, end = self.state.get(CURSOR + cursor, 0), self.graph.last_seq
        position = start
        while batch := episodes.only_episodes(items.since(self.graph, position, size, ["episode"])):
            yield batch
            position = batch[-1].seq
            self.state.set(CURSOR + cursor, position)
            progress.report(f"Reflecting: {cursor}", min(position, end) - start, end - start)
            self.give_way()
        self.state.set(CURSOR + cursor, max(position, end))

    def revisit(self, sessions: Iterable[str]) -> None:
        """Make `unprocessed_episodes` yield these sessions' episodes once more, for every cursor."""
        wanted = set(sessions)
        for key in (key for key in self.state.starting_with(CURSOR) if not key.startswith(_SELF_MANAGED_CURSORS)):
            pending = REVISIT + key.removeprefix(CURSOR)
            self.state.set(pending, sorted(wanted.union(self.state.get(pending, ()))))

    def embed_pending(self) -> None:
        """Embed every item that has no vector yet. Returns early if the embedding model is unavailable."""
        if self.index.is_gone:
            self.index.catch_up()
        total = self.index.pending
        while True:
            with self._embedding:
                if self.closed or not self.index.embed_some():
                    return
            total = max(total, self.index.pending)
            progress.report("Embedding", total - self.index.pending, total)

    def close(self) -> None:
        self.closed = True
        with self._writing, self._embedding:
            self._opened.close()


def _episode(message: Message, project_id: str | None, seq: int) -> Episode:
    return Episode(
        id=message.id,
        seq=seq,
        group=message.group,
        text=storable(message.text),
        at=round(message.at, TIME_DIGITS),
        project_id=project_id,
        session=message.session,
        role=message.role,
        source_id=message.source_id,
        origin=message.origin,
        via=message.via,
        thread=message.thread,
        speaker=message.speaker,
        branch=message.branch,
        cwd=message.cwd,
        interrupted=message.interrupted,
        pasted=message.pasted,
    )
