"""Ops on frameworks, tensions and the tiers of reflection."""

from typing import Annotated, NotRequired, TypedDict

from pydantic import Field, StringConstraints

from soulgraph.changes import steps
from soulgraph.cognition import schedule
from soulgraph.cognition.frameworks import repository, review, tiers
from soulgraph.cognition.frameworks import tensions as conflicts
from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import pipelines
from soulgraph.daemon.op import store_op
from soulgraph.ingest.redact import redact
from soulgraph.protocol.results.changes import ChangedTension
from soulgraph.protocol.results.cognition import FrameworkChanges, FrameworkJson, TensionJson, TierResult
from soulgraph.reflection.principles import verdicts
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type LongWords = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]

# By type of reported signal: whether it counts for (True) or against the framework that its evidence describes.
HELPED = {"success": True, "gratitude": True, "correction": False, "confusion": False, "disengagement": False}


class SignalReport(TypedDict):
    type: LongWords
    evidence: LongWords
    confidence: NotRequired[Annotated[float, Field(ge=0, le=1)]]


@store_op()
def frameworks(store: Store, view: Visibility, *, name: LongWords | None = None) -> list[FrameworkJson]:
    found = [repository.named(store, name)] if name else repository.listed(store)
    return [repository.to_json(one) for one in view.shown(found)]


@store_op()
def add_framework(store: Store, *, text: LongWords, project: str | None = None) -> FrameworkJson:
    proposed = repository.propose(store, redact(text), project_id=store.projects.id_of(project))
    if not proposed:
        raise SoulgraphError(
            "That framework has been proposed before. `soulgraph soul frameworks` shows how it stands."
        )
    return repository.to_json(proposed)


@store_op()
def add_starters(store: Store) -> list[FrameworkJson]:
    return [repository.to_json(one) for one in repository.add_starters(store)]


@store_op()
def merge_frameworks(store: Store, *, name: LongWords, into: LongWords) -> FrameworkChanges:
    return {"changes": [repository.merge(store, repository.named(store, name), repository.named(store, into))]}


@store_op(web=True)
def tensions(store: Store) -> list[TensionJson]:
    return [tension.to_json() for tension in conflicts.find(store)]


@store_op(web=True)
def settle_tension(store: Store, *, id: str, keep: str) -> ChangedTension:
    """`keep` is "both", or the id of one principle, in which case the other is rejected."""
    with steps.taking(store) as step:
        settled = conflicts.settle(store, id, keep)
        earlier, later = (verdicts.get(store, one["id"]) for one in settled["principles"])
        if keep == "both":
            step.describe("Kept both {} and the rule that it conflicts with", later)
        else:
            step.describe("Settled a conflict by rejecting {}", later if earlier.is_live else earlier)
    return {**settled, "step": step.id}


@store_op()
def reflect_tier(store: Store, view: Visibility, *, tier: tiers.Tier) -> TierResult:
    pipelines.reflect(store)
    changes = tiers.run(store, tier, view)
    more, problem = schedule.run_job_now(store, "frameworks", tier)
    return {"tier": tier, "changes": changes + (more or []), "model_error": problem}


@store_op()
def self_evaluate(
    store: Store,
    view: Visibility,
    *,
    summary: LongWords,
    framework: LongWords | None = None,
    helped: bool | None = None,
) -> FrameworkChanges:
    return {"changes": review.self_evaluate(view, redact(summary), framework, helped)}


@store_op()
def self_report(
    store: Store, view: Visibility, *, signals: Annotated[list[SignalReport], Field(max_length=50)]
) -> FrameworkChanges:
    """Record signals that the agent reports. They are stored as its own words, and never as the person's."""
    changes = []
    for signal in signals:
        helped = HELPED.get(signal["type"]) if signal.get("confidence", 1) >= 0.5 else None
        changes += review.self_evaluate(view, redact(f"{signal['type']}: {signal['evidence']}"), None, helped)
    return {"changes": changes}
