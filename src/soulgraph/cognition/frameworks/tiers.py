"""The three tiers of reflection on frameworks.

Quick weighs evidence. Deep also proposes and merges frameworks. Meta also measures which principles helped, and adjusts
how often the tiers run.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from soulgraph.cognition.frameworks import evidence, repository, tensions
from soulgraph.cognition.frameworks.evidence import TextComparer
from soulgraph.cognition.frameworks.practices import PRACTICES
from soulgraph.cognition.recap.quotes import quoted
from soulgraph.core.items import Principle
from soulgraph.graph import episodes, periods
from soulgraph.protocol.results.principles import Rate
from soulgraph.reflection.findings import Correction, Finding, Teaching
from soulgraph.reflection.principles import trends, verdicts
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Tier = Literal["quick", "deep", "meta"]

TIERS: tuple[Tier, ...] = ("quick", "deep", "meta")
RAN = "cursor:tier:"  # prefix of a state key, followed by a tier: the seq at which the tier last ran
PACE = "cognition:pace"  # state key: the factor by which the thresholds in the settings are multiplied
DEEP_PER_META = 3
SESSIONS_READ = 40  # the latest, in one pass: an import of years is not read whole
MOST_ACTIVE = 12  # frameworks; beyond that nothing is proposed
SAME_FRAMEWORK = 0.8  # cosine
SLOWEST, FASTEST = 2.0, 0.5  # the limits of the factor under PACE
PACE_STEP = 1.5  # by which one meta reflection raises or lowers the factor
PRINCIPLES_REVIEWED = 30


class TierChange(NamedTuple):
    """A sentence about something that a tier changed."""

    text: str
    quotes: tuple[Principle, ...] = ()  # the principles whose words it holds


def thresholds(store: Store) -> dict[Tier, int]:
    """Return how many new signals make each tier due."""
    settings, pace = store.settings.cognition, store.state.get(PACE, 1)
    quick, deep = (max(1, round(count * pace)) for count in (settings.quick_signals, settings.deep_signals))
    return {"quick": quick, "deep": deep, "meta": DEEP_PER_META * deep}


def waiting(store: Store) -> dict[Tier, int]:
    """How many signals have come since each tier last ran."""
    return {tier: periods.count_signals(store.graph, store.state.get(RAN + tier, 0)) for tier in TIERS}


def due(store: Store) -> Tier | None:
    """The deepest tier that has enough new signals."""
    needed, counts = thresholds(store), waiting(store)
    allowed = TIERS if store.settings.cognition.meta else TIERS[:2]
    return next((tier for tier in reversed(allowed) if counts[tier] >= needed[tier]), None)


def _quick(store: Store, meanings: TextComparer) -> list[TierChange]:
    frameworks = repository.active(store)
    if not frameworks:
        return []
    since = min(framework.trial.since for framework in frameworks)
    sessions = periods.signalled_sessions(store.graph, store.state.get(RAN + "quick", 0), since, SESSIONS_READ)
    return _weigh(store, frameworks, sessions, meanings)


def _weigh(
    store: Store, frameworks: Sequence[Principle], sessions: Sequence[str], meanings: TextComparer
) -> list[TierChange]:
    reactions = evidence.reactions(store, sessions)
    weighed = ((one, repository.weigh(store, one, evidence.gather(one, reactions, meanings))) for one in frameworks)
    return [TierChange(text, (one,)) for one, text in weighed if text]


def weigh_read(store: Store, findings: Sequence[Finding]) -> None:
    """Weigh again the sessions of these findings: quick reflection may have passed them before they were read."""
    if frameworks := repository.active(store):
        since = min(framework.trial.since for framework in frameworks)
        said = (quote for one in findings if isinstance(one, Correction | Teaching) for quote in one.quotes)
        sessions = list(dict.fromkeys(quote.session for quote in said if quote.session and quote.at > since))
        _weigh(store, frameworks, sessions[-SESSIONS_READ:], TextComparer(store))


def is_known(store: Store, text: str, meanings: TextComparer) -> bool:
    """Whether a principle or a framework already says this, or the person has rejected it."""
    existing = (
        one
        for one in verdicts.listed(store)
        if one.is_live or one.status == "rejected" or one.origin in repository.ORIGINS
    )
    return any(meanings.stance(text, one.text) > 0 for one in existing)


def _merge_priority(framework: Principle) -> tuple[bool, int, float]:
    """Rank a framework for merging: approved ones first, then those with more evidence, then older ones."""
    return framework.status == "rule", len(repository.evidence(framework)), -framework.trial.since


def _deep(store: Store, meanings: TextComparer) -> list[TierChange]:
    changes = []
    merged: set[str] = set()
    for greater, lesser in combinations(sorted(repository.active(store), key=_merge_priority, reverse=True), 2):
        if lesser.status == "rule" or lesser.project_id != greater.project_id or {lesser.id, greater.id} & merged:
            continue
        texts = lesser.text, greater.text
        if meanings.stance(*texts) > 0 and meanings.cosine(*texts) >= SAME_FRAMEWORK:
            changes.append(TierChange(repository.merge(store, lesser, greater), (lesser, greater)))
            merged.add(lesser.id)
    shared = Visibility.shared(store)
    recent = evidence.reactions(store, periods.signalled_sessions(store.graph, 0, 0, SESSIONS_READ))
    for key, grounds in evidence.suggested([one for one in recent if shared.sees(one.answer.project_id)]):
        text = PRACTICES[key].text
        has_room = len(repository.active(store)) < MOST_ACTIVE and not is_known(store, text, meanings)
        if has_room and repository.propose(store, text, practice=key, grounds=grounds):
            changes.append(
                TierChange(f"New hypothesis: {quoted(text)} Turns that skipped this were corrected more often.")
            )
    if store.settings.cognition.tensions:
        for tension in tensions.record(store):
            pair = tension.earlier, tension.later
            changes.append(TierChange(f"Tension: {quoted(pair[0].text)} and {quoted(pair[1].text)}", pair))
    return changes


def effects(store: Store) -> list[tuple[Principle, Rate]]:
    """How often each principle had to be said before and since it went live, where the counts can tell."""
    live = [
        one for one in verdicts.listed(store) if one.is_live and one.sources and one.origin not in repository.ORIGINS
    ]
    sessions = episodes.sessions(store.graph) if live else []
    rates = ((one, trends.before_and_after(store, one, sessions)) for one in live[:PRINCIPLES_REVIEWED])
    return [(one, rate) for one, rate in rates if rate and rate["trend"] != "unknown"]


def describe_effect(principle: Principle, rate: Rate) -> str:
    before, after = (f"{side['said_in']} of {side['sessions']}" for side in (rate["before"], rate["after"]))
    verdict = "has reduced" if rate["trend"] == "falling" else "has not reduced"
    return f"{quoted(principle.text)} {verdict} corrections: said in {before} sessions before it, and {after} since."


def _meta(store: Store) -> list[TierChange]:
    """Reflect more often while principles fail to help, and less often once they do."""
    measured = effects(store)
    if not measured:
        return [TierChange("No principle has had enough sessions before and since to show an effect. The pace stays.")]
    helped = Counter(rate["trend"] == "falling" for _, rate in measured)
    if helped[True] > helped[False]:
        factor = PACE_STEP
    elif helped[False] > helped[True]:
        factor = 1 / PACE_STEP
    else:
        factor = 1
    store.state.set(PACE, min(SLOWEST, max(FASTEST, store.state.get(PACE, 1) * factor)))
    needed = thresholds(store)
    pace = f"Quick reflection now runs every {needed['quick']} signals, and deep every {needed['deep']}."
    return [*(TierChange(describe_effect(one, rate), (one,)) for one, rate in measured), TierChange(pace)]


def run(store: Store, tier: Tier, view: Visibility | None = None) -> list[str]:
    """Run a tier and those below it, and say what changed: with a `view`, only what that may see."""
    with store.reflecting:
        meanings = TextComparer(store)
        changes = _quick(store, meanings)
        if tier != "quick":
            changes += _deep(store, meanings)
        if tier == "meta":
            changes += _meta(store)
        for done in TIERS[: TIERS.index(tier) + 1]:
            store.state.set(RAN + done, store.graph.last_seq)
    return [one.text for one in changes if not view or all(view.sees(quote.project_id) for quote in one.quotes)]


def reset_quick_cursor(store: Store) -> None:
    """Make the next quick reflection weigh old sessions again.

    Forgetting an episode takes a framework back to its version before that episode, and so drops its later evidence.
    """
    store.state.set(RAN + "quick", 0)
