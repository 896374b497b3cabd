"""Finding messages in a session through the search index, so that a long session need not be read from the graph."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from soulgraph.core.items import Episode
from soulgraph.core.messages import Action
from soulgraph.graph import episodes, items, session_parts
from soulgraph.index.keywords import unpack
from soulgraph.index.rows import Positions, code, digest
from soulgraph.store.store import Store


class SessionRows:
    """The index's rows for the episodes of one session in one project, in order of time."""

    def __init__(self, store: Store, name: str, project_id: str | None) -> None:
        with store.writing():  # which brings the index up to date
            self.name, self._graph, self._view = name, store.graph, store.index.view
        columns = self._columns = self._view.columns
        rows = np.flatnonzero(columns.session == digest(name))
        rows = rows[(columns.kind[rows] == code("episode")) & columns.alive[rows]]
        self._in_any_project = rows[np.argsort(columns.at[rows], kind="stable")]
        self._project = code(project_id)
        self._rows = self._in_any_project[columns.project[self._in_any_project] == self._project]

    def load(self, rows: Positions) -> list[Episode]:
        return episodes.only_episodes(items.by_seq(self._graph, self._columns.seq[rows]))

    def after(self, prompt: Episode) -> tuple[Positions, Positions]:
        """Return the rows of the answer to a prompt, and those from the next prompt on."""
        at, seq = self._columns.at[self._rows], self._columns.seq[self._rows]
        later = self._rows[(at > prompt.at) | ((at == prompt.at) & (seq > prompt.seq))]
        prompts = np.flatnonzero(self._columns.role[later] == code("user"))
        end = prompts[0] if len(prompts) else len(later)
        return later[:end], later[end:]

    def having(self, rows: Positions, terms: Collection[str], least: float) -> Positions:
        """Return those rows that have at least so many of these terms. A few others may be among them."""
        counts = np.zeros(self._columns.count, np.int32)
        for term in terms:
            found = unpack(self._view.keywords.postings(term))[0]
            counts[found[found < len(counts)]] += 1
        return rows[counts[rows] >= least]

    def around(self, gone: Collection[Episode], times: Iterable[float] = ()) -> Positions:
        """Return the rows next to these episodes and to these times, in each thread.

        Each way they go as far as the agent's nearest message, since a prompt is read as an answer to that.
        """
        columns, found, times = self._columns, [], list(times)
        is_gone = np.isin(columns.seq[self._rows], [one.seq for one in gone])
        for thread in np.unique(columns.thread[self._rows]):
            in_thread = columns.thread[self._rows] == thread
            kept = self._rows[in_thread & ~is_gone]
            gaps = np.cumsum(~is_gone[in_thread])[is_gone[in_thread]]  # positions in `kept` of what follows each gap
            replies = np.r_[0, np.flatnonzero(columns.role[kept] == code("assistant")), len(kept)]
            for gap in {*gaps.tolist(), *np.searchsorted(columns.at[kept], times).tolist()}:
                following = 1 + int(np.searchsorted(replies[1:], gap))
                found.append(kept[replies[following - 1] : replies[following] + 1])
        return np.unique(np.concatenate(found)) if found else self._rows[:0]

    def exchanges(self, members: Sequence[Episode]) -> tuple[set[int], list[Positions]]:
        """Return the seqs of the last prompt up to each of these episodes and of the next, and their context.

        The context is given as stretches of the main thread. For each prompt, one runs from the prompt and the reply
        before it to the prompt after it.
        """
        columns = self._columns
        rows = self._rows[~columns.delegated[self._rows]]
        prompts, replies = (np.flatnonzero(columns.role[rows] == code(role)) for role in ("user", "assistant"))
        positions = np.flatnonzero(np.isin(columns.seq[rows], [one.seq for one in members]))
        following = np.searchsorted(prompts, positions, "right")
        numbers = np.intersect1d(np.r_[following - 1, following], np.arange(len(prompts)))
        starts = np.minimum(np.r_[0, prompts][numbers], np.r_[0, replies][np.searchsorted(replies, prompts[numbers])])
        is_needed = np.zeros(len(rows), bool)
        for start, end in zip(starts, np.r_[prompts, len(rows)][numbers + 1], strict=True):
            is_needed[start : end + 1] = True
        needed = np.flatnonzero(is_needed)
        stretches = np.split(rows[needed], np.flatnonzero(np.diff(needed) > 1) + 1)
        return set(columns.seq[rows[prompts[numbers]]].tolist()), stretches

    def own(self, done: Sequence[Action]) -> list[Action]:
        """Return those of the session's actions that belong to this project."""
        rows = self._in_any_project[~self._columns.delegated[self._in_any_project]]
        said = zip(self._columns.at[rows].tolist(), map(str, self._columns.project[rows].tolist()), strict=True)
        return session_parts.done_in(str(self._project), done, list(said)) if done else []


def split(store: Store, found: Iterable[Episode]) -> Iterator[tuple[SessionRows, list[Episode]]]:
    """Group episodes by their session and project. Those without a session are left out."""
    parts = defaultdict(list)
    for episode in found:
        if episode.session:
            parts[episode.session, episode.project_id].append(episode)
    for (name, project_id), members in parts.items():
        yield SessionRows(store, name, project_id), members
