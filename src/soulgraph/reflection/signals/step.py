"""The reflection step that derives signals from new episodes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from soulgraph.core.items import Item
from soulgraph.graph import signals
from soulgraph.graph.items import Link
from soulgraph.reflection.signals import diffs
from soulgraph.reflection.signals.demands import VERSION, demands_of
from soulgraph.reflection.signals.detector import CORRECTION, LASTING, Detector, Judgement, shipped
from soulgraph.reflection.signals.exchanges import PromptInContext, touched_by
from soulgraph.reflection.signals.marks import CorrectionMarks
from soulgraph.reflection.signals.reactions import reactions
from soulgraph.reflection.signals.signal import CATEGORIES, signal_of
from soulgraph.store.store import CURSOR, Store

THEIRS = ("approve", "reject", "edit", "move")  # the verdicts that only the person gives
_DERIVED = "signals:version"


class ChangedDemands:
    """Demands written or removed (None) that grouping has yet to see. After a crash it finds them in the graph."""

    def __init__(self, store: Store) -> None:
        self.demands: dict[str, Item | None] = {}


def run(store: Store) -> None:
    if store.state.get(_DERIVED) != VERSION:
        store.state.delete(CURSOR + "signals")  # so that every episode is fresh
        store.state.set(_DERIVED, VERSION)
    for batch in store.fresh("signals"):
        record(store, touched_by(store.graph, batch))


def record(store: Store, exchanges: Sequence[PromptInContext], detector: Detector | None = None) -> None:
    """Make the stored signals of these prompts what they show now."""
    marks, detector = store.part(CorrectionMarks), detector or shipped()
    new = {s.id: s for one in exchanges for s in _signals(store, one, marks.judge(detector, one), detector)}
    old = signals.said_in(store.graph, {one.episode.id for one in exchanges})
    if outdated := [s for s in old if s.data["type"] == "demand" and s.data.get("version") != VERSION]:
        # An earlier release's guesses go, except for the evidence of a principle that someone has had a say in.
        settled = _judged_principles(store, (*THEIRS, "state", "delete"))
        kept = {signal.id: signal.sources[0] for signal in outdated if signal.data.get("group") in settled}
        old = [signal for signal in old if signal.id not in kept]
        # The same prompts are not quoted again in other words, which would propose a rejected principle anew.
        quoted, others = set(kept.values()), {signal.id for signal in old}
        again = {key for key, s in new.items() if s.data["type"] == "demand" and s.sources[0] in quoted} - others
        new = {key: signal for key, signal in new.items() if key not in again}
    read = {one.episode.id for one in exchanges if one.episode.is_read}
    if guessed := {key for key, s in new.items() if s.data["type"] == "demand" and s.sources[0] in read}:
        # A model's reading takes the place of these guesses, unless the person has judged a principle made of them.
        judged = _judged_principles(store, THEIRS)
        guessed -= {signal.id for signal in old if signal.data.get("group") in judged}
        new = {key: signal for key, signal in new.items() if key not in guessed}
    stale = [s for s in old if s.id not in new and s.data["type"] != "finding" and s.data.get("seen_in") != "file"]
    for signal in old:  # a demand stays in its group
        if signal.id in new and "group" in signal.data and signal.data.get("version") == VERSION:
            new[signal.id] = replace(new[signal.id], data={**new[signal.id].data, "group": signal.data["group"]})
    store.remove(signal.id for signal in stale)
    store.part(ChangedDemands).demands |= {signal.id: None for signal in stale if signal.data["type"] == "demand"}
    write(store, list(new.values()))


def _judged_principles(store: Store, actions: Sequence[str]) -> set[str]:
    verdicts = signals.select(store.graph, ["verdict"])
    return {one.data["principle"] for one in verdicts if one.data["action"] in actions}


def write(store: Store, found: Sequence[Item]) -> None:
    links = [Link(signal.id, "SAID_IN", signal.sources[0]) for signal in found]
    links += [Link(signal.id, "CORRECTS", signal.data["reply"]) for signal in found if signal.data.get("reply")]
    stored = store.put(found, links)
    store.part(ChangedDemands).demands |= {
        signal.id: signal for signal in stored if signal.seq and signal.data["type"] == "demand"
    }


def _signals(store: Store, exchange: PromptInContext, judged: Judgement, detector: Detector) -> Iterator[Item]:
    episode = exchange.episode
    is_correction = judged.correction >= CORRECTION
    if is_correction:
        details = {
            "category": judged.category,
            "claude_soul": CATEGORIES.get(judged.category or ""),
            "confidence": judged.correction,
            "lasting": judged.lasting >= LASTING,
            "reply": exchange.reply and exchange.reply.id,
        }
        yield signal_of("correction", episode, details)
    yield from (signal_of(mood, episode) for mood in reactions(exchange, is_correction))
    yield from demands_of(exchange, judged, detector, store.projects.get(episode.project_id or ""))
    for path, rework in diffs.in_transcript(exchange):
        yield from diffs.signals_of(episode, path, rework, seen_in="transcript")
