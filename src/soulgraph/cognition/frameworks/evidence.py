"""Evidence for or against a framework: the person's instructions, and their reactions to what the agent did."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from soulgraph.cognition.frameworks.practices import PRACTICES, Practice
from soulgraph.cognition.frameworks.repository import PERSON
from soulgraph.cognition.recap.session_summary import Turn, session_parts_of
from soulgraph.core.items import CorrectionSignal, Episode, FrameworkEvidence, Principle, Signal, only
from soulgraph.graph import periods
from soulgraph.reflection.findings import Findings, Teaching
from soulgraph.reflection.principles.meaning import opposed
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.reflection.signals.subjects import weight as term_weight
from soulgraph.store.store import Store
from soulgraph.text.similarity import Cosines, overlap

PRAISE = frozenset({"success", "gratitude"})  # a bare "yes" answers a question, and says little about the work
SAME_COSINE, SAME_WORDS = 0.55, 0.4  # both must be reached for two instructions to be about one thing
SURE_COSINE, SURE_WORDS = 0.75, 0.75  # or either of these
LONGEST_SESSION = 2000  # messages read


@dataclass(frozen=True)
class Reaction:
    """A turn of the agent's, and the signals in what the person said next."""

    turn: Turn
    answer: Episode
    signals: Sequence[Signal]
    taught: Sequence[str]  # the rules that a model found in the answer

    @cached_property
    def signal_kinds(self) -> set[str]:
        """The types of its signals, and the category of a correction where that is known."""
        categories = {one.category for one in only(CorrectionSignal, self.signals) if one.category}
        return categories | {one.type for one in self.signals}

    def is_complaint_about(self, practice: Practice) -> bool:
        """Whether this is a correction of a kind that the practice is meant to prevent."""
        return bool(self.signal_kinds.intersection(practice.prevents))


class TextComparer:
    """Compares texts by their words and their embeddings, and caches the embeddings."""

    def __init__(self, store: Store) -> None:
        self._embedder = store.index.embedder
        self._cosines = Cosines(self._embedder)

    def cosine(self, a: str, b: str) -> float:
        return self._cosines.between(a, b) if self._embedder.available else 0

    def stance(self, said: str, framework: str) -> int:
        """1 if these words ask for the framework, -1 if they go against it, and 0 if they are about something else."""
        words = overlap(subjects(said), subjects(framework), term_weight)
        cosine = self.cosine(said, framework) if words else 0
        if words >= SURE_WORDS or cosine >= SURE_COSINE or (words >= SAME_WORDS and cosine >= SAME_COSINE):
            return -1 if opposed(said, framework) else 1
        return 0


def reactions(store: Store, sessions: Sequence[str]) -> list[Reaction]:
    """Pair each prompt of these sessions with the turn before it."""
    by_episode = defaultdict(list)
    for signal in periods.signals_of(store.graph, sessions):
        if signal.sources and signal.type != "verdict":
            by_episode[signal.sources[0]].append(signal)
    taught = defaultdict(list)
    for teaching in store.cached(Findings).of_type(Teaching):
        for quote in teaching.quotes:
            taught[quote.episode].append(teaching.text if teaching.details else quote.words)
    spoken = (one for session in sessions for one in periods.conversation(store.graph, session, LONGEST_SESSION))
    return [
        Reaction(turn, following.prompt, by_episode[following.prompt.id], taught[following.prompt.id])
        for part in session_parts_of(store, spoken)
        for turn, following in pairwise([Turn(None), *part.turns])
        if following.prompt
    ]


def _from_behaviour(practice: Practice, session: Sequence[Reaction]) -> Iterator[tuple[Reaction, float]]:
    """Yield the reactions that count for or against a practice, each with its weight.

    Praise after the practice was followed counts for it, and so does a correction after it was skipped. No practice
    prevents every fault, so a session counts against one only if most turns that followed it were corrected anyway.
    """
    followed = [one for one in session if practice.followed(one.turn)]
    faulted = [one for one in followed if one.is_complaint_about(practice)]
    if 2 * len(faulted) > len(followed):
        yield faulted[0], -PERSON
    yield from ((one, PERSON) for one in followed if one.signal_kinds & PRAISE and "correction" not in one.signal_kinds)
    yield from (
        (one, PERSON) for one in session if one.is_complaint_about(practice) and practice.followed(one.turn) is False
    )


def _from_instructions(
    framework: Principle, session: Sequence[Reaction], meanings: TextComparer
) -> Iterator[tuple[Reaction, float]]:
    """Yield the reactions in which the person asks for the framework or for its opposite, each with its weight."""
    for reaction in session:
        demands = [*reaction.taught, *(one.text for one in reaction.signals if one.type == "demand")]
        if stance := next(filter(None, (meanings.stance(demand, framework.text) for demand in demands)), 0):
            yield reaction, stance * PERSON


def gather(framework: Principle, found: Sequence[Reaction], meanings: TextComparer) -> Iterator[FrameworkEvidence]:
    practice = PRACTICES.get(framework.trial.practice or "")
    later = (one for one in found if one.answer.at > framework.trial.since)
    in_scope = (one for one in later if framework.project_id in (None, one.answer.project_id))
    for occasion, members in groupby(in_scope, key=lambda one: one.answer.session or ""):
        session = list(members)
        weighted = list(_from_instructions(framework, session, meanings))
        if practice and not weighted:  # what the person says outright takes precedence
            weighted = list(_from_behaviour(practice, session))
        for reaction, weight in weighted:
            yield FrameworkEvidence(reaction.answer.id, occasion, weight)


def suggested(found: Sequence[Reaction]) -> Iterator[tuple[str, list[str]]]:
    """Yield the key of each practice that is worth proposing, with the ids of the latest corrections that suggest it.

    Skipping the practice must have drawn corrections in three sessions, and at twice the rate of following it.
    """
    for key, practice in PRACTICES.items():
        sides = defaultdict(list)
        for reaction in found:
            sides[practice.followed(reaction.turn)].append(reaction)
        skipped, followed = (
            [one.answer for one in sides[side] if one.is_complaint_about(practice)] for side in (False, True)
        )
        is_repeated = len({answer.session for answer in skipped}) >= 3
        if is_repeated and len(skipped) / len(sides[False]) >= 2 * len(followed) / max(1, len(sides[True])):
            yield key, [answer.id for answer in skipped[-5:]]
