"""Find the memories that have a distant partner, and sample a few of them."""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from soulgraph.graph import bridges, episodes, items, periods, signals
from soulgraph.graph.model import Episode, Item
from soulgraph.index.embedder import Vectors
from soulgraph.index.rows import code
from soulgraph.index.words import terms
from soulgraph.reflection.daydream.thoughts import Sort, Thought, thoughts
from soulgraph.reflection.days import DAY
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.recap.sitting import MAIN_BRANCHES
from soulgraph.store.store import Store

SAMPLE = 8
POOL = 6000  # memories read, so that the cost stops growing: the newest third, and the rest at random
SENTENCES = 900  # of those memories, compared with each other; embedding them takes some seconds
HALF_LIFE = 14 * DAY  # of a memory's chance to be sampled; its partner may be of any age
APART = 7 * DAY  # within one project, memories nearer in time than this are still in the person's mind
CANDIDATES = 10  # the nearest distant memories, among which a partner is chosen
UNCOMMON_MENTIONS = 12
UNCOMMON_SHARE = 0.012  # of the pool's sentences that may hold an uncommon word
LEAST_COSINE, SAME_WORDS = 0.5, 0.93
ENOUGH = 0.7  # the cosine, plus the bonuses below
ENTITY_BONUS, WORD_BONUS, MOST_WORDS_BONUS, OTHER_PROJECT_BONUS = 0.08, 0.04, 0.12, 0.06
# What a sort of sentence adds to a pair. An everyday request needs a very close partner to be worth a thought.
WORTH: dict[Sort, float] = {
    "lesson": 0.05, "idea": 0.05, "principle": 0.03, "note": 0.03, "correction": -0.03, "decision": 0, "request": -0.11,
}  # fmt: skip


@dataclass(frozen=True)
class Memory:
    thought: Thought
    episode: Episode  # where it was said
    through: Item | None = None  # the meditation or seed that led to it

    @property
    def item(self) -> Item:
        return self.thought.memory

    @property
    def gist(self) -> str:
        """Every sentence of a project is alike in naming it."""
        name = self.episode.project or ""
        return re.sub(re.escape(name), "", self.thought.text, flags=re.I) if len(name) > 3 else self.thought.text


@dataclass(frozen=True)
class Pair:
    sampled: Memory
    partner: Memory
    cosine: float
    entity: dict[str, Any] | None
    words: Sequence[str]  # the uncommon ones that both use
    score: float


class Embedded:
    """The vectors of the last daydream's sentences, most of which the next will need again."""

    def __init__(self, store: Store) -> None:
        self._index = store.index
        self._known: dict[tuple[str, str], Vectors] = {}

    def of(self, texts: Sequence[str]) -> Vectors:
        embedder = self._index.embedder
        keys = [(embedder.name, text) for text in texts]
        if new := [key for key in keys if key not in self._known]:
            self._known |= zip(new, embedder.embed([text for _, text in new]), strict=True)
        self._known = {key: self._known[key] for key in keys}
        return np.array([self._known[key] for key in keys])


def _read(store: Store, rng: random.Random) -> list[Item]:
    columns = store.index.view.columns
    is_said = (columns.kind == code("episode")) & (columns.role != code("system")) & (columns.via != code("answer"))
    usable = columns.alive & ~columns.delegated & (columns.length >= 30) & (columns.until == np.inf)
    rows = np.flatnonzero(usable & (is_said | (columns.kind == code("decision"))) & (columns.at <= store.now()))
    seqs = columns.seq[rows[np.argsort(-columns.at[rows], kind="stable")]].tolist()
    newest, older = seqs[: POOL // 3], seqs[POOL // 3 :]
    found = items.by_seq(store.graph, newest + rng.sample(older, min(len(older), POOL - len(newest))))
    return found + [one for one in verdicts.listed(store, as_of=store.now()) if one.is_live and one.sources]


def pool(store: Store, rng: random.Random, kept_seeds: Sequence[Item]) -> list[Memory]:
    found = _read(store, rng)
    said = {one.id: one for one in episodes.only_episodes(found)}
    marked = signals.said_in(store.graph, (key for key, one in said.items() if one.role == "user"))
    corrections = {signal.sources[0] for signal in marked if signal.data["type"] == "correction"}
    said |= {
        e.id: e for e in episodes.by_id(store.graph, {one.sources[0] for one in found if one.sources} - said.keys())
    }
    leads = [*periods.insights(store.graph, "meditation", 14), *kept_seeds]
    through = {key: lead for lead in leads for key in lead.data["citations"].values()}
    memories = {
        thought.text: Memory(thought, episode, through.get(one.id))
        for one in found
        if (episode := said.get(one.sources[0] if one.sources else one.id))
        for thought in thoughts(one, is_correction=one.id in corrections)
    }
    shuffled = rng.sample(list(memories.values()), len(memories))
    return sorted(shuffled, key=lambda memory: memory.thought.sort == "request")[:SENTENCES]


def sample(found: Sequence[Pair], rng: random.Random) -> list[Pair]:
    """The pairs of a few memories: one from each group and project in turn, recent and close ones more often."""
    latest = max((pair.sampled.episode.at for pair in found), default=0)

    def draw(pair: Pair) -> float:
        recency = 0.1 + math.pow(0.5, (latest - pair.sampled.episode.at) / HALF_LIFE)
        return rng.expovariate(recency * (0.02 + pair.score - ENOUGH))

    strata = defaultdict(list)
    for pair in sorted(found, key=draw):
        strata[(pair.sampled.through or pair.sampled.item).group, pair.sampled.episode.project_id].append(pair)
    return [pair for row in zip_longest(*strata.values()) for pair in row if pair][:SAMPLE]


class Matcher:
    def __init__(self, store: Store, memories: Sequence[Memory]) -> None:
        self._memories = memories
        self._isolated = store.projects.isolated()
        self._reached = cache(lambda key: bridges.through_entities(store.graph, key, UNCOMMON_MENTIONS))
        counts = Counter(term for memory in memories for term in set(terms(memory.gist)))
        most = max(2, UNCOMMON_SHARE * len(memories))
        self._uncommon = {term for term, count in counts.items() if count <= most and len(term) > 3}
        self._vectors = store.part(Embedded).of([memory.gist for memory in memories])

    def _are_far(self, a: Memory, b: Memory) -> bool:
        """No session, branch or piece of evidence joins them already."""
        x, y = a.episode, b.episode
        if {x.id, *a.item.sources} & {y.id, *b.item.sources} or (x.session and x.session == y.session):
            return False
        if x.project_id != y.project_id:
            return not {x.project_id, y.project_id} & self._isolated
        on_one_branch = x.branch == y.branch and x.branch not in (None, *MAIN_BRANCHES)
        return abs(x.at - y.at) > APART and not on_one_branch

    def _pair(self, a: Memory, b: Memory, cosine: float) -> Pair | None:
        common = set(terms(a.gist)) & set(terms(b.gist)) & self._uncommon
        score = cosine + WORTH[a.thought.sort] + WORTH[b.thought.sort] + min(MOST_WORDS_BONUS, WORD_BONUS * len(common))
        score += OTHER_PROJECT_BONUS * (a.episode.project_id != b.episode.project_id)
        if score + ENTITY_BONUS < ENOUGH:
            return None
        texts = (a.gist + b.gist).casefold()  # the entity must be what at least one of the sentences is about
        joining = self._reached(a.episode.id).get(b.episode.seq, ())
        entity = next((one for one in joining if one["name"].casefold() in texts), None)
        words = {stems[0]: word for word in re.findall(r"\w[\w.-]*\w", a.gist) if (stems := terms(word))}
        score += ENTITY_BONUS * bool(entity)
        return Pair(a, b, cosine, entity, [words[s] for s in words if s in common], score) if score >= ENOUGH else None

    def partners(self, is_new: Callable[[Memory, Memory], bool]) -> Iterator[Pair]:
        """The best distant partner of each memory that has one."""
        for memory, cosines in zip(self._memories, self._vectors @ self._vectors.T, strict=True):
            near = np.flatnonzero((cosines >= LEAST_COSINE) & (cosines < SAME_WORDS))
            others = ((self._memories[n], float(cosines[n])) for n in near[np.argsort(-cosines[near])])
            far = ((one, cosine) for one, cosine in others if self._are_far(memory, one) and is_new(memory, one))
            found = filter(None, (self._pair(memory, *other) for other in islice(far, CANDIDATES)))
            if best := max(found, key=lambda pair: pair.score, default=None):
                yield best
