"""The reflection step that derives signals from new episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from soulgraph.graph import signals
from soulgraph.graph.items import Link
from soulgraph.graph.model import Item
from soulgraph.reflection.signals import diffs
from soulgraph.reflection.signals.demands import demands_of
from soulgraph.reflection.signals.detector import CORRECTION, LASTING, Detector, Judgement, shipped
from soulgraph.reflection.signals.exchanges import Exchange, touched_by
from soulgraph.reflection.signals.marks import Marks
from soulgraph.reflection.signals.model import signal_of
from soulgraph.reflection.signals.moods import claude_soul_category, moods
from soulgraph.store.store import Store


class Changes:
    """Demands written or removed (None) that grouping has yet to see. After a crash it finds them in the graph."""

    def __init__(self, store: Store) -> None:
        self.demands: dict[str, Item | None] = {}


def run(store: Store) -> None:
    for batch in store.fresh("signals"):
        record(store, touched_by(store.graph, batch))


def record(store: Store, exchanges: Sequence[Exchange], detector: Detector | None = None) -> None:
    """Make the stored signals of these prompts what they show now."""
    marks = store.part(Marks)
    new = {s.id: s for one in exchanges for s in _signals(store, one, marks.judge(detector or shipped(), one))}
    old = signals.said_in(store.graph, {one.episode.id for one in exchanges})
    read = {one.episode.id for one in exchanges if one.episode.is_read}
    if guessed := {key for key, s in new.items() if s.data["type"] == "demand" and s.sources[0] in read}:
        # A model's reading takes the place of these guesses, unless the person has judged a principle made of them.
        judged = _judged_principles(store)
        guessed -= {signal.id for signal in old if signal.data.get("group") in judged}
        new = {key: signal for key, signal in new.items() if key not in guessed}
    stale = [s for s in old if s.id not in new and s.data["type"] != "finding" and s.data.get("seen_in") != "file"]
    for signal in old:  # a demand stays in its group
        if signal.id in new and "group" in signal.data:
            new[signal.id] = replace(new[signal.id], data={**new[signal.id].data, "group": signal.data["group"]})
    store.remove(signal.id for signal in stale)
    store.part(Changes).demands |= {signal.id: None for signal in stale if signal.data["type"] == "demand"}
    write(store, list(new.values()))


def _judged_principles(store: Store) -> set[str]:
    verdicts = signals.select(store.graph, ["verdict"])
    return {one.data["principle"] for one in verdicts if one.data["action"] in ("approve", "reject", "edit", "move")}


def write(store: Store, found: Sequence[Item]) -> None:
    links = [Link(signal.id, "SAID_IN", signal.sources[0]) for signal in found]
    links += [Link(signal.id, "CORRECTS", signal.data["reply"]) for signal in found if signal.data.get("reply")]
    stored = store.put(found, links)
    store.part(Changes).demands |= {
        signal.id: signal for signal in stored if signal.seq and signal.data["type"] == "demand"
    }


def _signals(store: Store, exchange: Exchange, judged: Judgement) -> Iterator[Item]:
    episode = exchange.episode
    is_correction = judged.correction >= CORRECTION
    if is_correction:
        details = {
            "category": judged.category,
            "claude_soul": claude_soul_category(exchange.turn, judged.category),
            "confidence": judged.correction,
            "lasting": judged.lasting >= LASTING,
            "reply": exchange.reply and exchange.reply.id,
        }
        yield signal_of("correction", episode, details)
    yield from (signal_of(mood, episode) for mood in moods(exchange, is_correction))
    yield from demands_of(exchange, judged, store.projects.get(episode.project_id or ""))
    for path, rework in diffs.in_transcript(exchange):
        yield from diffs.signals_of(episode, path, rework, seen_in="transcript")
