"""Frameworks, tensions and the tiers of reflection."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, StringConstraints

from soulgraph.cognition import schedule
from soulgraph.cognition.frameworks import repository, review, tiers
from soulgraph.cognition.frameworks import tensions as conflicts
from soulgraph.cognition.frameworks.practices import PRACTICES
from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import workers
from soulgraph.daemon.registry import op
from soulgraph.ingest.redact import redact
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=5000)]

# What a reported signal says of the way of working that its evidence describes.
HELPED = {"success": True, "gratitude": True, "correction": False, "confusion": False, "disengagement": False}


class Report(BaseModel):
    type: Words
    evidence: Words
    confidence: float | None = Field(None, ge=0, le=1)


@op
def frameworks(store: Store, *, view: Visibility, name: Words | None = None) -> list[dict[str, Any]]:
    found = [repository.named(store, name)] if name else repository.listed(store)
    return [repository.to_json(one) for one in view.shown(found)]


@op
def add_framework(store: Store, *, text: Words, project: str | None = None) -> dict[str, Any]:
    proposed = repository.propose(store, redact(text), project_id=store.projects.id_of(project))
    if not proposed:
        raise SoulgraphError(
            "That framework has been proposed before. `soulgraph soul frameworks` shows how it stands."
        )
    return repository.to_json(proposed)


@op
def add_starters(store: Store) -> list[dict[str, Any]]:
    """Those that were not there yet."""
    starters = {key: practice.text for key, practice in PRACTICES.items() if practice.is_starter}
    added = (repository.propose(store, text, origin="starter", practice=key) for key, text in starters.items())
    return [repository.to_json(one) for one in added if one]


@op
def merge_frameworks(store: Store, *, name: Words, into: Words) -> dict[str, Any]:
    return {"changes": [repository.merge(store, repository.named(store, name), repository.named(store, into))]}


@op
def tensions(store: Store) -> list[dict[str, Any]]:
    return [tension.to_json() for tension in conflicts.find(store)]


@op
def settle_tension(store: Store, *, id: str, keep: str) -> dict[str, Any]:
    return conflicts.settle(store, id, keep)


@op
def reflect_tier(store: Store, *, view: Visibility, tier: tiers.Tier) -> dict[str, Any]:
    workers.reflect(store)
    changes = tiers.run(store, tier, view)
    more, problem = schedule.at_once(store, "frameworks", tier)
    return {"tier": tier, "changes": changes + (more or []), "model_error": problem}


@op
def self_evaluate(
    store: Store, *, view: Visibility, summary: Words, framework: Words | None = None, helped: bool | None = None
) -> dict[str, Any]:
    return {"changes": review.self_evaluate(view, redact(summary), framework, helped)}


@op
def self_report(
    store: Store, *, view: Visibility, signals: Annotated[list[Report], Field(max_length=50)]
) -> dict[str, Any]:
    """Signals as the agent saw them. They are kept as its own words, and never as the person's."""
    changes = []
    for signal in signals:
        helped = HELPED.get(signal.type) if signal.confidence is None or signal.confidence >= 0.5 else None
        changes += review.self_evaluate(view, redact(f"{signal.type}: {signal.evidence}"), None, helped)
    return {"changes": changes}
