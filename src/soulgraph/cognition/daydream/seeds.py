"""Stores, lists and judges seeds. A dropped seed is closed but kept, so that its pair never comes up again."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from soulgraph.cognition import briefs, writer
from soulgraph.cognition.briefs import Brief, CitedLine, TextRefused
from soulgraph.cognition.daydream import pairs
from soulgraph.cognition.daydream.pairs import Pair
from soulgraph.cognition.recap.quotes import one_line, quoted
from soulgraph.core import days
from soulgraph.core.errors import NotFound, Unavailable
from soulgraph.core.ids import make_id
from soulgraph.core.items import Author, Item, PathStep, Seed, SeedStatus, only
from soulgraph.graph import episodes, items
from soulgraph.protocol.results.cognition import SeedJson
from soulgraph.store import journal
from soulgraph.store.store import Store

MOST_SEEDS = 3  # seeds from one daydream
MOST_DRAFTS = 6  # further pairs that a writer is shown
WORDS_PER_SEED = 110  # the limit on a writer's text, for each seed
LONGEST = 600  # characters of each memory
INSTRUCTIONS = (
    "Each numbered pair holds something that is known in one place, and work or a problem from another. Where the "
    "first would really help with the second, write one paragraph of at most 80 words: the idea, and a first step. "
    "Cite both memories of the pair. Pass over pairs that only share a topic; if all do, answer NOTHING."
)


def _path_step(store: Store, item: Item) -> PathStep:
    project = store.graph.project_names.get(item.project_id or "", "no project")
    return {"id": item.id, "kind": item.kind, "label": f"{project}, {days.local_date(item.at)}"}


def _id(pair: Pair) -> str:
    return make_id("seed", pair.known.id, pair.problem.id)


def _seed(store: Store, pair: Pair) -> Seed:
    ends = [pair.known, pair.problem]
    first, second = steps = [_path_step(store, end) for end in ends]
    lines = [
        str(CitedLine(f"- {step['label']}: {one_line(end.text, LONGEST)}", [end]))
        for step, end in zip(steps, ends, strict=True)
    ]
    return Seed(
        id=_id(pair),
        text="\n".join(["Two close lessons:" if pair.is_sure else "A pair that was passed over:", *lines]),
        at=store.now(),
        project_id=pair.known.project_id if pair.known.project_id == pair.problem.project_id else None,
        sources=briefs.sources(ends),
        status="new",
        by="local",
        citations=briefs.index(ends),
        projects=tuple(end.project_id for end in ends if end.project_id),
        path=(first, {"id": "", "kind": "meaning", "label": f"similarity {pair.cosine:.2f}"}, second),
    )


def listed(store: Store, status: SeedStatus | None = None) -> list[Seed]:
    """Newest first."""
    return [seed for seed in reversed(only(Seed, items.select(store.graph, "seed"))) if status in (None, seed.status)]


def _new_seeds(store: Store, *, sure: bool, most: int) -> list[Seed]:
    """Return new, unstored seeds for the pairs that never came up before.

    A memory that an unjudged seed cites is not used in another.
    """
    store.embed_pending()
    if not store.index.embedder.fetch():
        raise Unavailable("A daydream needs the embedding model, which could not be loaded. Run `soulgraph doctor`.")
    earlier = listed(store)
    used_ids = {seed.id for seed in earlier}
    used_sources = {frozenset(seed.sources) for seed in earlier}
    cited_ids = {key for seed in earlier if seed.status == "new" for key in seed.citations.values()}
    close = [pair for pair in pairs.find(store) if pair.is_sure == sure]
    used_ids |= episodes.existing_ids(store.graph, map(_id, close), "Forgotten")
    found: list[Seed] = []
    for pair in close:
        ends, sources = {pair.known.id, pair.problem.id}, frozenset(briefs.sources([pair.known, pair.problem]))
        is_new = _id(pair) not in used_ids and cited_ids.isdisjoint(ends) and sources not in used_sources
        if len(found) < most and is_new:
            found.append(_seed(store, pair))
            cited_ids |= ends
            used_sources.add(sources)
    return found


def drafts(store: Store) -> list[Seed]:
    """Return unstored seeds for the pairs that only a writer can judge. `develop` stores them."""
    return _new_seeds(store, sure=False, most=MOST_DRAFTS)


def find(store: Store) -> list[Seed]:
    """One daydream: store the seeds that need no writer, and return them with the drafts."""
    with store.reflecting:
        saved = [briefs.save(store, seed) for seed in _new_seeds(store, sure=True, most=MOST_SEEDS)]
        return [*filter(None, saved), *drafts(store)]


def prune(store: Store) -> None:
    """Remove the unjudged seeds that cite a finding which has been undone."""
    for seed in listed(store, "new"):
        cited = seed.citations.values()
        if len(items.by_id(store.graph, cited)) < len(cited):
            store.remove([seed.id])


def brief(store: Store, seeds: Sequence[Seed]) -> Brief:
    lines = []
    for number, seed in enumerate(seeds, 1):
        lines.append(CitedLine(f"Pair {number}:"))
        for end in items.by_id(store.graph, seed.citations.values()):
            lines.append(CitedLine(f"- {_path_step(store, end)['label']}: {quoted(end.text, 1200)}", [end]))
    return Brief(INSTRUCTIONS, lines, WORDS_PER_SEED * len(seeds), may_decline=True)


def develop(store: Store, seeds: Sequence[Seed], text: str, by: Author) -> list[Seed]:
    """Give each seed the paragraph that cites both of its memories. A draft that gets none is stored as dropped."""
    cited = brief(store, seeds).check(text)
    written = {
        seed.id: paragraph
        for paragraph in briefs.paragraphs(text)
        for seed in seeds
        if set(briefs.citations(paragraph)) == seed.citations.keys()
    }
    if cited and not written:
        raise TextRefused("The text was not saved: no paragraph cites both memories of one pair, and no others.")
    with store.reflecting:  # the person may have judged them meanwhile
        stored = episodes.existing_ids(store.graph, (seed.id for seed in seeds))
        for draft in (seed for seed in seeds if not seed.seq and seed.id not in stored):
            dropped = replace(draft, until=store.now(), status="dropped")
            briefs.save(store, replace(draft, text=written[draft.id]) if draft.id in written else dropped)
        latest = only(Seed, items.by_id(store.graph, written))
        return store.put(replace(seed, text=written[seed.id], by=by) for seed in latest)


def undeveloped(store: Store) -> list[Seed]:
    """The seeds and the drafts that no writer has seen."""
    return [seed for seed in listed(store, "new") if seed.by == "local"][: 2 * MOST_SEEDS] + drafts(store)


def ask_model(store: Store, ids: Sequence[str]) -> None:
    """Have the model write up these seeds and drafts. Those that it passes over are dropped."""
    seeds = [seed for seed in undeveloped(store) if seed.id in ids]
    if seeds and (text := writer.write(store, brief(store, seeds), "deep")):
        with suppress(TextRefused):
            develop(store, seeds, text, "model")
            for seed in listed(store, "new"):
                if seed.id in ids and seed.by == "local":
                    judge(store, seed.id, "drop")


def judge(store: Store, reference: str, verdict: Literal["keep", "drop"]) -> Seed:
    with store.reflecting:
        seed = items.one(store.graph, reference)
        if not isinstance(seed, Seed):
            raise NotFound(f"{reference[:40]!r} is not a seed. `soulgraph daydream --list` shows them.")
        if seed.status != {"keep": "kept", "drop": "dropped"}[verdict]:
            journal.note_old(seed)
        if verdict == "keep":
            return store.put([replace(seed, status="kept", until=None)])[0]
        return store.put([replace(seed, status="dropped", until=seed.until or store.now())])[0]


def gist(seed: Seed) -> str:
    return one_line(seed.text, 240)


def to_json(seed: Seed) -> SeedJson:
    return {
        **seed.to_json(),
        "status": seed.status,
        "by": seed.by,
        "citations": seed.citations,
        "path": list(seed.path),
    }
