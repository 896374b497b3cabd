"""The reflection step that derives signals from new episodes."""

from collections.abc import Iterator, Mapping, Sequence

from soulgraph.core.items import CorrectionSignal, EditSignal, RecordSignal, Signal, Verdict, only
from soulgraph.graph import signals
from soulgraph.graph.items import Link
from soulgraph.reflection.signals import diffs
from soulgraph.reflection.signals.demands import VERSION, Demand, demands_among, demands_of, in_group
from soulgraph.reflection.signals.detector import CORRECTION, LASTING, Detector, Judgement, shipped
from soulgraph.reflection.signals.exchanges import PromptInContext, prompts_affected_by
from soulgraph.reflection.signals.marks import CorrectionMarks
from soulgraph.reflection.signals.reactions import reactions
from soulgraph.reflection.signals.recency import guessing_starts
from soulgraph.reflection.signals.signal import CATEGORIES, signal_fields
from soulgraph.store.cached import Cached
from soulgraph.store.store import CURSOR, Store

PERSONS_VERDICTS = ("approve", "reject", "edit", "move", "end")  # the verdicts that only the person gives
_VERSION_KEY = "signals:version"  # state key: the `VERSION` with which the stored demands were derived


class ChangedDemands(Cached):
    """The demands that were written or removed (None) since they were last grouped into principles.

    It is kept only in memory. After a crash, grouping finds the demands in the graph.
    """

    def __init__(self, store: Store) -> None:
        self.demands: dict[str, Demand | None] = {}


def run(store: Store) -> None:
    if store.state.get(_VERSION_KEY) != VERSION:
        store.state.delete(CURSOR + "signals")  # so that every episode is processed again
        store.state.set(_VERSION_KEY, VERSION)
    for batch in store.unprocessed_episodes("signals"):
        record(store, prompts_affected_by(store.graph, batch))


def record(store: Store, exchanges: Sequence[PromptInContext], detector: Detector | None = None) -> None:
    """Derive the signals of these prompts, store them, and remove stored ones that no longer follow."""
    marks, detector = store.cached(CorrectionMarks), detector or shipped()
    old = signals.said_in(store.graph, {one.episode.id for one in exchanges})
    old_demands, start = demands_among(old), guessing_starts(store)
    quoted = {demand.episode for demand in old_demands.values()}  # an old guess that was kept may be evidence
    new: dict[str, Signal] = {}
    for exchange in exchanges:
        judged, guess = marks.judge(detector, exchange), exchange.episode.at >= start or exchange.episode.id in quoted
        new |= {signal.id: signal for signal in _signals(store, exchange, judged, detector, guess)}
    new_demands = demands_among(new.values())

    kept, repeated = _kept_from_earlier_release(store, old_demands, new_demands)
    old = [signal for signal in old if signal.id not in kept]
    old_demands = {key: demand for key, demand in old_demands.items() if key not in kept}
    for key in repeated | _replaced_by_reading(store, exchanges, old_demands, new_demands):
        del new[key]

    # Findings, and edits that were seen in the files, cannot be derived from the transcript, so they are never stale.
    seen_in_files = {key for key, demand in old_demands.items() if demand.seen_in == "file"}
    seen_in_files |= {signal.id for signal in only(EditSignal, old) if signal.seen_in == "file"}
    stale = [one.id for one in old if one.id not in new and one.type != "finding" and one.id not in seen_in_files]
    for key, demand in old_demands.items():  # a demand stays in its group
        if isinstance(signal := new.get(key), RecordSignal) and demand.group and demand.version == VERSION:
            new[key] = in_group(signal, demand.group)
    store.remove(stale)
    store.cached(ChangedDemands).demands |= {key: None for key in stale if key in old_demands}
    write(store, list(new.values()))


def _kept_from_earlier_release(
    store: Store, old: Mapping[str, Demand], new: Mapping[str, Demand]
) -> tuple[set[str], set[str]]:
    """Find the demands of an earlier release that must not be replaced, because their principle has a verdict.

    Return their ids, and the ids of the new demands that quote the same prompts in other words. The latter must not
    be stored, because they would propose a rejected principle again.
    """
    outdated = [demand for demand in old.values() if demand.version != VERSION]
    if not outdated:
        return set(), set()
    settled = _judged_principles(store, (*PERSONS_VERDICTS, "state", "delete"))
    kept = {demand.id: demand.episode for demand in outdated if demand.group in settled}
    quoted = set(kept.values())
    repeated = {key for key, demand in new.items() if demand.episode in quoted and (key in kept or key not in old)}
    return set(kept), repeated


def _replaced_by_reading(
    store: Store, exchanges: Sequence[PromptInContext], old: Mapping[str, Demand], new: Mapping[str, Demand]
) -> set[str]:
    """Return the ids of the new demands to drop, because a model has read their prompts.

    A demand stays if the person has judged the principle that it supports.
    """
    read = {one.episode.id for one in exchanges if one.episode.is_read}
    guessed = {key for key, demand in new.items() if demand.episode in read}
    judged = _judged_principles(store, PERSONS_VERDICTS) if guessed else set()
    return guessed - {key for key, demand in old.items() if demand.group in judged}


def _judged_principles(store: Store, actions: Sequence[str]) -> set[str]:
    verdicts = only(Verdict, signals.select(store.graph, ["verdict"]))
    return {one.principle_id for one in verdicts if one.action in actions}


def write(store: Store, found: Sequence[Signal]) -> None:
    """Store signals, linked to their prompts and to the replies that they correct."""
    links = [Link(signal.id, "SAID_IN", signal.sources[0]) for signal in found]
    links += [Link(signal.id, "CORRECTS", signal.reply) for signal in only(CorrectionSignal, found) if signal.reply]
    stored = store.put(found, links)
    store.cached(ChangedDemands).demands |= demands_among(signal for signal in stored if signal.seq)


def _signals(
    store: Store, exchange: PromptInContext, judged: Judgement, detector: Detector, guess: bool
) -> Iterator[Signal]:
    episode = exchange.episode
    is_correction = judged.correction >= CORRECTION
    if is_correction:
        yield CorrectionSignal(
            **signal_fields(episode, "correction"),
            category=judged.category,
            claude_soul=CATEGORIES.get(judged.category or ""),
            confidence=judged.correction,
            lasting=judged.lasting >= LASTING,
            reply=exchange.reply.id if exchange.reply else None,
        )
    yield from (Signal(**signal_fields(episode, reaction)) for reaction in reactions(exchange, is_correction))
    yield from demands_of(exchange, judged, detector, store.projects.get(episode.project_id or ""), guess=guess)
    for path, rework in diffs.in_transcript(exchange):
        yield from diffs.signals_of(episode, path, rework, seen_in="transcript")
