"""Seeds in the topic lab. One that is dropped stays, closed, so that its pair never comes up again."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

from soulgraph.config.errors import NotFound, Unavailable
from soulgraph.graph import items
from soulgraph.graph.model import Item, make_id
from soulgraph.reflection import briefs, days, writer
from soulgraph.reflection.briefs import Author, Brief, Line, Refused
from soulgraph.reflection.daydream import pairs
from soulgraph.reflection.daydream.pairs import Memory, Pair
from soulgraph.reflection.daydream.thoughts import LONGEST, Sort
from soulgraph.reflection.decisions.statement import clip
from soulgraph.reflection.recap.quotes import quoted
from soulgraph.store.store import Store

type Status = Literal["new", "kept", "dropped"]

MOST = 3  # seeds from one daydream
WORDS = 110
INSTRUCTIONS = (
    "Each numbered pair holds two memories that seem related and were never connected. For each pair that suggests "
    "something worth doing, write one paragraph of at most 80 words: the idea, and a first step. Cite both memories of "
    "the pair. Pass over pairs that only sound alike; if all do, answer NOTHING."
)
_CALLED: dict[Sort, str] = {
    "lesson": "a finding",
    "idea": "an idea",
    "decision": "a decision",
    "correction": "a correction",
    "principle": "a principle",
    "note": "a saved note",
    "request": "a request",
}


def _key(a: Memory, b: Memory) -> str:
    """Two sessions that are alike yield many pairs, and the first says it all."""
    return make_id("seed", *sorted(one.episode.session or one.episode.id for one in (a, b)))


def _step(item: Item) -> dict[str, str]:
    return {"id": item.id, "kind": item.kind, "label": f"{item.project or 'all projects'}, {days.local_date(item.at)}"}


def _path(pair: Pair) -> list[dict[str, str]]:
    ours, theirs = pair.sampled, pair.partner
    steps = [_step(one) for one in (ours.through, ours.item, ours.episode) if one]
    if pair.entity:
        steps.append({"id": pair.entity["id"], "kind": "entity", "label": pair.entity["name"]})
    else:
        steps.append({"id": "", "kind": "meaning", "label": f"similarity {pair.cosine:.2f}"})
    return list({step["id"]: step for step in (*steps, _step(theirs.episode), _step(theirs.item))}.values())


def _seed(pair: Pair, now: float) -> Item:
    first, second = ends = sorted((pair.sampled, pair.partner), key=lambda memory: memory.episode.at)
    gap = (days.local_date(second.episode.at) - days.local_date(first.episode.at)).days
    is_one_project = first.episode.project_id == second.episode.project_id
    names = list(dict.fromkeys([*([pair.entity["name"]] if pair.entity else []), *pair.words]))[:4]
    a, b = (_CALLED[end.thought.sort] for end in ends)
    opening = f"Two {a.partition(' ')[2]}s" if a == b else f"{a.capitalize()} and {b}"
    opening += f", {gap} days apart" if is_one_project else " from different projects"
    lines = [Line(f"- {_step(end.episode)['label']}: {quoted(end.thought.text, LONGEST)}", [end.item]) for end in ends]
    link = (
        f"Joined through {pair.entity['name']}, which {pair.entity['mentions']} messages mention" if pair.entity else ""
    )
    text = [
        f"{opening}{', both with ' + ', '.join(names) if names else ''}:",
        *map(str, lines),
        f"{link or 'Joined by meaning'} (similarity {pair.cosine:.2f}). Found without a language model.",
    ]
    cited = [end.item for end in ends]
    return Item(
        id=_key(first, second),
        kind="seed",
        group="topic_lab",
        text="\n".join(text),
        at=now,
        project_id=first.episode.project_id if is_one_project else None,
        sources=briefs.sources(cited),
        data={
            "status": "new",
            "by": "local",
            "citations": briefs.index(cited),
            "projects": [end.episode.project_id for end in ends if end.episode.project_id],
            "path": _path(pair),
            "pair": [f"{_CALLED[end.thought.sort]} {line}" for end, line in zip(ends, lines, strict=True)],
            "used": [make_id(end.thought.text) for end in ends],
        },
    )


def listed(store: Store, status: Status | None = None) -> list[Item]:
    """Newest first."""
    return [seed for seed in reversed(items.select(store.graph, "seed")) if status in (None, seed.data["status"])]


def find(store: Store) -> list[Item]:
    """Store and return the seeds of one daydream, as quotes. A sentence serves in one seed, unless that was kept."""
    store.settle()
    if not store.index.embedder.fetch():
        raise Unavailable("A daydream needs the embedding model, which could not be loaded. Run `soulgraph doctor`.")
    with store.reflecting:
        earlier = listed(store)
        taken = {seed.id for seed in earlier}
        spent = {key for seed in earlier if seed.data["status"] != "kept" for key in seed.data["used"]}
        cited = {frozenset(seed.sources) for seed in earlier}
        rng = random.Random(f"{store.now()} {len(earlier)}")
        kept = [seed for seed in earlier if seed.data["status"] == "kept"]
        memories = [one for one in pairs.pool(store, rng, kept) if make_id(one.thought.text) not in spent]
        if len(memories) < 2:
            return []
        found = pairs.sample(list(pairs.Matcher(store, memories).partners(lambda a, b: _key(a, b) not in taken)), rng)
        saved: list[Item] = []
        for seed in (_seed(pair, store.now()) for pair in sorted(found, key=lambda pair: -pair.score)):
            is_new = (
                seed.id not in taken and spent.isdisjoint(seed.data["used"]) and frozenset(seed.sources) not in cited
            )
            if is_new and len(saved) < MOST:
                saved += filter(None, [briefs.save(store, seed)])
                taken.add(seed.id)
                spent.update(seed.data["used"])
        return saved


def brief(store: Store, seeds: Sequence[Item]) -> Brief:
    lines = []
    for number, seed in enumerate(seeds, 1):
        lines += [Line(f"Pair {number}:"), *map(Line, seed.data["pair"])]
        for end in items.by_id(store.graph, seed.data["citations"].values()):
            lines.append(Line(f"In context: {quoted(end.text, 1200)}", [end]))
    return Brief(INSTRUCTIONS, lines, WORDS * len(seeds), may_decline=True)


def develop(store: Store, seeds: Sequence[Item], text: str, by: Author) -> list[Item]:
    """Give each seed the paragraph that cites both of its memories."""
    if not brief(store, seeds).check(text):
        return []
    written = {
        seed.id: paragraph
        for paragraph in briefs.paragraphs(text)
        for seed in seeds
        if set(briefs.citations(paragraph)) == seed.data["citations"].keys()
    }
    if not written:
        raise Refused("The text was not saved: no paragraph cites both memories of one pair, and no others.")
    with store.reflecting:  # the person may have judged them meanwhile
        latest = items.by_id(store.graph, written)
        return store.put(replace(seed, text=written[seed.id], data={**seed.data, "by": by}) for seed in latest)


def undeveloped(store: Store) -> list[Item]:
    return [seed for seed in listed(store, "new") if seed.data["by"] == "local"][: 2 * MOST]


def ask_model(store: Store, ids: Sequence[str]) -> None:
    """The pairs that the model passes over are dropped."""
    seeds = [seed for seed in undeveloped(store) if seed.id in ids]
    if seeds and (text := writer.write(store, brief(store, seeds), "deep")):
        with suppress(Refused):
            developed = {seed.id for seed in develop(store, seeds, text, "model")}
            for seed in undeveloped(store):
                if seed.id in ids and seed.id not in developed:
                    judge(store, seed.id, "drop")


def judge(store: Store, reference: str, verdict: Literal["keep", "drop"]) -> Item:
    with store.reflecting:
        seed = items.one(store.graph, reference)
        if seed.kind != "seed":
            raise NotFound(f"{reference[:40]!r} is not a seed. `soulgraph daydream --list` shows them.")
        status, until = ("kept", None) if verdict == "keep" else ("dropped", seed.until or store.now())
        return store.put([replace(seed, until=until, data={**seed.data, "status": status})])[0]


def gist(seed: Item) -> str:
    """Its opening and its later quotation, or the start of what a writer made of it."""
    lines = seed.text.split("\n")
    return clip(f"{lines[0]} {lines[2][2:]}" if seed.data["by"] == "local" else " ".join(lines), 240)


def to_json(seed: Item) -> dict[str, Any]:
    return seed.to_json() | {key: seed.data[key] for key in ("status", "by", "citations", "path")}
