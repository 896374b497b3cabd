"""The known items that a reader is shown beside new conversation, so that it can support, replace or retire them.

Guesses made without a model are left out, and so is anything that depends on them or on the clock. That way the same
memory always gives the same task.
"""

import math
from collections import Counter
from collections.abc import Sequence

from soulgraph.core.items import Item, Principle
from soulgraph.graph import decisions as decision_nodes
from soulgraph.reflection import context_budget
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.findings import Findings, Knowledge, Retirement
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.model_evidence import ModelEvidence
from soulgraph.store.store import Store
from soulgraph.text.terms import terms

PRINCIPLES_SHARE = 0.65  # of the tokens. Principles matter most, since a habit shows only across tasks
_LABEL_TOKENS = 8  # for the label, kind and status before an item's text


def _status_label(store: Store, principle: Principle) -> str | None:
    """Return a principle's status as the reader is shown it. None means that it is only a guess, or has ended."""
    if principle.status == "rejected":
        return "rejected"
    model_evidence = ModelEvidence.of(principle.id, store.cached(Findings).about(principle.id))
    if principle.origin == "file":
        return "written" if principle.status != "deprecated" else None
    if principle.status == "rule":
        return "approved"
    if model_evidence.text and not model_evidence.withdrawn:
        sessions = len(model_evidence.occasions)
        return f"{model_evidence.strength}, {sessions} session{'s' if sessions > 1 else ''}"
    return "recorded" if principle.origin == "agent" and principle.status != "deprecated" else None


def principles(store: Store, project_id: str | None) -> list[Principle]:
    """Return the principles in a project's scope that a reader may be shown."""
    cache = store.cached(PrincipleCache).all.values()
    in_scope = (one for one in cache if one.project_id in (None, project_id) or project_id in one.also_in)
    return [one for one in in_scope if _status_label(store, one)]


def knowledge(store: Store, project_id: str | None, until: float) -> list[Item]:
    """Return the decisions, facts and lessons that a model found or the person confirmed, and that still hold."""
    findings = store.cached(Findings)
    read = [one for one in findings.of_type(Knowledge) if one.project_id == project_id]
    ended = {one.replaces for one in read} | {one.target for one in findings.of_type(Retirement)}
    found = {
        one.item: Item(id=one.item, kind=one.action, group="raw", text=one.text, at=one.at, project_id=project_id)
        for one in read
        if one.item not in ended
    }
    decisions = decision_nodes.select(store.graph, project_id or "")
    found |= {one.id: one for one in decisions if one.status == "confirmed" and one.until is None}
    ours = (one for one in found.values() if one.at <= until)
    return [one for one in ours if decision_sync.marks(store, one.id).keys().isdisjoint(("closed", "dismissed"))]


def listing(store: Store, project_id: str | None, text: str, until: float, room: int) -> tuple[dict[str, Item], str]:
    """Choose the known items most related to `text` that fit in `room` tokens.

    Returns them by label, and as the lines that the reader is shown.
    """
    said = frozenset(terms(text))
    chosen = _nearest(principles(store, project_id), said, int(PRINCIPLES_SHARE * room))
    chosen += _nearest(knowledge(store, project_id, until), said, int((1 - PRINCIPLES_SHARE) * room))
    labelled: dict[str, Item] = {}
    lines = []
    for number, item in enumerate(chosen, 1):
        label = f"{item.kind[0].upper()}{number}"
        labelled[label] = item
        note = f", {_status_label(store, item)}" if isinstance(item, Principle) else ""
        lines.append(f"[{label}] {item.kind}{note}: {' '.join(item.text.split())}")
    return labelled, "\n".join(lines)


def _nearest(found: Sequence[Item], said: frozenset[str], room: int) -> list[Item]:
    """Return the items closest to the terms in `said` that fit in `room` tokens, in the order to show them."""
    terms_by_id = {item.id: frozenset(terms(item.text)) for item in found}
    counts = Counter(term for words in terms_by_id.values() for term in words)

    def closeness(item: Item) -> float:
        """Return the share of the item's terms that were said, with rare terms weighing most.

        A principle that a model found in a conversation gets a bonus, since the person may well repeat it.
        """
        weights = {term: math.log(1 + len(found) / counts[term]) for term in terms_by_id[item.id]}
        share = math.fsum(weights[term] for term in weights.keys() & said) / (math.fsum(weights.values()) or 1)
        return share + (0.5 if isinstance(item, Principle) and item.details and item.origin != "file" else 0)

    chosen = []
    for item in sorted(found, key=lambda item: (-closeness(item), item.text)):
        room -= context_budget.tokens(item.text) + _LABEL_TOKENS
        if room < 0:
            break
        chosen.append(item)
    return sorted(chosen, key=lambda item: (0 if isinstance(item, Principle) else item.at, item.text))
