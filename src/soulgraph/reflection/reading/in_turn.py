"""Reading in the turn: the agent records what it has just been taught, quoting its own conversation."""

import math
from collections.abc import Sequence

from soulgraph.core.errors import NotFound
from soulgraph.core.items import Item, Principle
from soulgraph.graph import decisions as decision_nodes
from soulgraph.graph import episodes
from soulgraph.protocol.results.principles import RecordedCorrection
from soulgraph.protocol.results.reading import ReadingOutcome
from soulgraph.reflection.findings import Findings
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.meaning import is_harmless
from soulgraph.reflection.reading import known, log
from soulgraph.reflection.reading.operations import (
    Answer,
    Category,
    Citation,
    Malformed,
    MarkCorrection,
    Operation,
    StatePrinciple,
    Strength,
)
from soulgraph.reflection.reading.task import Task
from soulgraph.reflection.signals import step
from soulgraph.reflection.signals.instructions import is_temporary
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

RECENT = 100  # a quote is looked for in this many of the project's latest prompts, and as many replies
SHORT_ID = 8


def may_refer_to(store: Store, principle: Principle, project_id: str | None) -> bool:
    """Whether an agent that works in this project may name a principle.

    That includes what was read in other projects, since a repeat is how a principle comes to hold in both.
    """
    if principle.status in ("deprecated", "rejected"):
        return False
    if principle.covers(project_id):
        return principle.is_live or bool(principle.details)
    is_shared = Visibility.shared(store).hidden.isdisjoint((project_id, principle.project_id))
    return is_shared and bool(principle.details) and principle.status != "rule"


def latest_project(store: Store) -> str | None:
    """Return the project of the latest prompt outside the isolated projects."""
    prompts = Visibility.shared(store).shown(episodes.select(store.graph, role="user", newest=RECENT))
    return prompts[-1].project_id if prompts else None


def _nameable(store: Store, project_id: str | None) -> list[Item]:
    """Return the items that the agent's operations may refer to.

    Rejected principles are among them, so that the agent can be told why its operation is refused.
    """
    stored = store.cached(PrincipleCache).all.values()
    rejected = [one for one in stored if one.status == "rejected" and one.covers(project_id)]
    decisions = [one for one in decision_nodes.select(store.graph, project_id or "") if one.until is None]
    principles = [one for one in stored if may_refer_to(store, one, project_id)]
    return [*principles, *rejected, *decisions, *known.knowledge(store, project_id, math.inf)]


def _labels(item: Item) -> tuple[str, ...]:
    """Return the names that an agent may use for an item. It is given principles without ids, so the text counts."""
    return item.id, item.id[:SHORT_ID], item.id[:10], item.text, item.text.rstrip(".")


def record(store: Store, project_id: str | None, operations: Sequence[Operation | Malformed]) -> ReadingOutcome:
    """Apply operations that quote the project's recent messages."""
    with store.reflecting:
        step.run(store)  # make the local guesses about this prompt first, so that the findings replace them
        recent = [
            *episodes.select(store.graph, project_id=project_id, role="user", newest=RECENT),
            *episodes.select(store.graph, project_id=project_id, role="assistant", newest=RECENT),
        ]
        said = [
            episode
            for episode in recent
            if episode.session and not (episode.thread or episode.abandoned) and episode.project_id == project_id
        ]
        items = _nameable(store, project_id)
        task = Task(
            kind="turn",
            project_id=project_id,
            material=max(said, key=lambda episode: episode.at).id if said else "",
            messages={episode.id: episode for episode in said},
            known={label: item for item in items for label in _labels(item)},
        )
        return log.apply(store, task, Answer(list(operations)), "turn")


def project_quoted(view: Visibility) -> str | None:
    """Return the project whose conversation the caller quotes.

    If the caller gives no folder, that is the most recently used project that is not isolated.
    """
    if not view.caller.place:
        return latest_project(view.store)
    if not view.here:
        raise NotFound("Nothing was recorded: no prompt from this project is stored, so the quote cannot be checked.")
    return view.here


def record_correction(view: Visibility, quote: str, rule: str | None, category: Category | None) -> RecordedCorrection:
    """Record one correction, one rule, or both. This is a narrower form of `record`.

    The caller does not say how strong or how harmless the rule is, so both are guessed from the words.
    """
    store = view.store
    evidence = [Citation(quote=quote)]
    operations: list[Operation] = []
    if category:
        operations.append(MarkCorrection(op="correction", evidence=evidence, category=category))
    if rule:
        strength: Strength = "weak" if is_temporary(quote) else "lasting"
        operations.append(
            StatePrinciple(op="add", evidence=evidence, text=rule, strength=strength, harmless=is_harmless(rule))
        )
    outcome = record(store, project_quoted(view), operations)
    if not outcome["changes"]:
        raise NotFound(f"Nothing was recorded. {outcome['refused'][-1].partition(': ')[2]}")
    last = store.cached(Findings).by_id[outcome["changes"][-1]["id"]]
    principle = store.cached(PrincipleCache).all.get(last.targets[0])
    return {"quoted": last.sources[0], "principle": principle.to_full_json() if principle else None}
