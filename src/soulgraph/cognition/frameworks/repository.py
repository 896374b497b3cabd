"""Frameworks and their tallies. A framework is a principle with a `Trial`, which holds its evidence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from soulgraph.cognition.frameworks.practices import PRACTICES
from soulgraph.cognition.recap.quotes import quoted
from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import FrameworkEvidence, Origin, Principle, Status, Trial
from soulgraph.graph import episodes
from soulgraph.protocol.results.cognition import FrameworkJson
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store

type FrameworkStage = Literal["hypothesis", "observed", "validated", "retired", "merged"]

ORIGINS: tuple[Origin, ...] = ("framework", "starter")
PERSON, AGENT = 1.0, 0.5  # the weight of what the person showed, and of what an agent or a model judged
SESSIONS_TO_VALIDATE = 3  # sessions in which the person must confirm a framework to validate it
WEIGHT_TO_RETIRE = 3.0  # the weight against a framework that retires it, if that is more than the weight for it
EVIDENCE_KEPT = 40  # pieces of evidence. Older ones drop out, so that a framework can be retired after long success
_STATUS: dict[FrameworkStage, Status] = {"hypothesis": "candidate", "observed": "candidate", "validated": "mature"}


def listed(store: Store) -> list[Principle]:
    return [principle for principle in verdicts.listed(store) if isinstance(principle.extra, Trial)]


def active(store: Store) -> list[Principle]:
    return [one for one in listed(store) if one.status not in ("deprecated", "rejected")]


def named(store: Store, name: str) -> Principle:
    """Find a framework by the start of its id, or by words from its text."""
    found = [one for one in listed(store) if one.id.startswith(name) or name.casefold() in one.text.casefold()]
    if len(found) != 1:
        problem = "More than one framework matches" if found else "No framework matches"
        raise NotFound(f"{problem} {name[:60]!r}. `soulgraph soul frameworks` lists them.")
    return found[0]


def evidence(framework: Principle) -> list[FrameworkEvidence]:
    return list(framework.trial.evidence)


def _weights(found: Sequence[FrameworkEvidence]) -> tuple[float, float]:
    """Return the total weight for, and the total weight against. Neither is negative."""
    return sum(one.weight for one in found if one.weight > 0), -sum(one.weight for one in found if one.weight < 0)


def _supported_stage(found: Sequence[FrameworkEvidence]) -> FrameworkStage:
    """Return the stage that the evidence supports.

    An agent's own opinion can tip the balance, but only the person's confirmations raise the stage.
    """
    confirming, contradicting = _weights(found)
    confirmations = sum(one.weight == PERSON for one in found)
    if contradicting >= WEIGHT_TO_RETIRE and contradicting > confirming:
        return "retired"
    if confirmations >= SESSIONS_TO_VALIDATE and confirming >= 2 * contradicting:
        return "validated"
    return "observed" if confirmations else "hypothesis"


def stage(framework: Principle) -> FrameworkStage:
    if framework.status in ("deprecated", "rejected"):
        return "merged" if framework.trial.merged_into else "retired"
    earned = _supported_stage(evidence(framework))
    return "observed" if earned == "retired" else earned  # the person has approved it in spite of the evidence


def _save(store: Store, text: str, origin: Origin, project_id: str | None, trial: Trial) -> Principle:
    """Store a framework, with the status and confidence that its evidence supports."""
    found = trial.evidence
    confirming, contradicting = _weights(found)
    status = _STATUS.get(_supported_stage(found), "candidate")
    share = (confirming + 1) / (confirming + contradicting + 3)  # smoothed: a third when there is no evidence
    confidence = 40 + 39 * share if status == "mature" else 1 + 38 * share  # 40 to 79, or 1 to 39
    return verdicts.add(
        store,
        text,
        origin=origin,
        key=trial.key,
        project_id=project_id,
        status=status,
        confidence=round(confidence),
        sources=[*trial.grounds, *(one.episode for one in found)],
        extra=trial,
    )


def propose(
    store: Store,
    text: str,
    *,
    origin: Origin = "framework",
    practice: str | None = None,
    project_id: str | None = None,
    grounds: Iterable[str] = (),
) -> Principle | None:
    """Store a new hypothesis, or return None if it was ever proposed before.

    `grounds` are the episodes that suggested it. They are not evidence for it: only later ones count.
    """
    key = practice or " ".join(text.casefold().split())
    if any(one.trial.key == key for one in listed(store)):
        return None
    return _save(store, text, origin, project_id, Trial(key, practice, store.now(), tuple(grounds)))


def weigh(store: Store, framework: Principle, new: Iterable[FrameworkEvidence]) -> str | None:
    """Add evidence, and return a sentence about the change if the stage changed.

    Each occasion counts at most once for the framework and once against it, with its heaviest piece of evidence.
    """
    with store.reflecting:
        framework = verdicts.get(store, framework.id)
        before, kept = stage(framework), {(one.occasion, one.weight > 0): one for one in evidence(framework)}
        for one in new:
            slot = one.occasion, one.weight > 0
            kept[slot] = max(kept.get(slot, one), one, key=lambda entry: abs(entry.weight))
        stored = episodes.existing_ids(store.graph, (one.episode for one in kept.values()))
        found = [one for one in kept.values() if one.episode in stored][-EVIDENCE_KEPT:]
        if found == evidence(framework) or before in ("retired", "merged"):
            return None
        trial = replace(framework.trial, evidence=tuple(found))
        framework = _save(store, framework.text, framework.origin, framework.project_id, trial)
        if _supported_stage(found) == "retired" and framework.status != "rule":
            confirming, contradicting = _weights(found)
            reason = f"contradicted: {contradicting:g} against, {confirming:g} for"
            framework = verdicts.retire(store, framework.id, reason)
        return f"{quoted(framework.text)} is now {stage(framework)}." if stage(framework) != before else None


def merge(store: Store, lesser: Principle, greater: Principle) -> str:
    """Retire `lesser`, add its evidence to `greater`, and return a sentence that says so."""
    if lesser.id == greater.id or not {lesser.id, greater.id} <= {one.id for one in active(store)}:
        raise SoulgraphError("Only two different frameworks, both in use, can be merged.")
    with store.reflecting:
        _save(store, lesser.text, lesser.origin, lesser.project_id, replace(lesser.trial, merged_into=greater.id))
        verdicts.retire(store, lesser.id, f"merged into {greater.id}")
        weigh(store, greater, evidence(lesser))
    return f"{quoted(lesser.text)} was merged into {quoted(greater.text)}"


def summary(framework: Principle) -> str:
    confirming, contradicting = _weights(evidence(framework))
    if not (confirming or contradicting):
        return f"{stage(framework)}, unproven"
    return f"{stage(framework)}, {confirming:g} for and {contradicting:g} against"


def to_json(framework: Principle) -> FrameworkJson:
    confirming, contradicting = _weights(evidence(framework))
    return {
        **framework.to_full_json(),
        "stage": stage(framework),
        "confirming": confirming,
        "contradicting": contradicting,
        "summary": summary(framework),
    }


def add_starters(store: Store) -> list[Principle]:
    """Add the starter frameworks, and return those that were not there yet."""
    starters = {key: practice.text for key, practice in PRACTICES.items() if practice.is_starter}
    added = (propose(store, text, origin="starter", practice=key) for key, text in starters.items())
    return [one for one in added if one]
