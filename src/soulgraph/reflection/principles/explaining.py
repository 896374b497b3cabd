"""Shows the evidence for a principle, or for any other item."""

from collections.abc import Sequence

from soulgraph.core.items import Item, Principle
from soulgraph.core.times import iso
from soulgraph.graph import items
from soulgraph.protocol.results.principles import Proposal, QuoteJson, VersionJson, Why
from soulgraph.reflection.principles import trends, verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.similarity import jaccard


def why(view: Visibility, item: Item) -> Why:
    """Return an item of any kind with the episodes that it rests on and, for a principle, its history."""
    store = view.store
    evidence = [QuoteJson(**item.to_json())] if item.kind == "episode" else _quotes(view, item, item.sources)
    if not isinstance(item, Principle):
        return {"item": item.to_full_json(), "evidence": evidence}
    others = view.shown(store.cached(PrincipleCache).all.values())
    return {
        "item": item.to_full_json(),
        "evidence": evidence,
        "history": [
            VersionJson(
                time=iso(one.at), status=one.status, confidence=one.confidence, text=one.text, reason=one.reason
            )
            for one in item.history
        ],
        "rate": trends.before_and_after(store, item),
        "supersedes": [one.to_full_json() for one in others if one.superseded_by == item.id],
        "tensions": [one.to_full_json() for one in others if one.id in item.tensions or item.id in one.tensions],
    }


def proposals(view: Visibility, project_id: str | None, limit: int) -> list[Proposal]:
    """Return the principles that await the person's verdict, best first, each with its latest quotes.

    A limit of 0 returns all of them.
    """
    waiting = [one for one in view.shown(verdicts.listed(view.store, project_id)) if _awaits_verdict(one)]
    waiting.sort(key=lambda one: (not one.retraction, one.stale))
    return [_proposal(view, one) for one in waiting[: limit or None]]


def _proposal(view: Visibility, principle: Principle) -> Proposal:
    def closeness(quote: QuoteJson) -> float:
        return jaccard(subjects(principle.text), subjects((quote.get("words") or quote["text"])[:2000]))

    quotes = _quotes(view, principle, principle.sources[-3:])
    return {**principle.to_full_json(), "quotes": quotes, "quote": max(reversed(quotes), key=closeness, default=None)}


def count_waiting(store: Store) -> int:
    """Count the proposals that are in force. A candidate has no effect, so there is no hurry to review it."""
    return sum(one.is_live and _awaits_verdict(one) for one in verdicts.listed(store))


def _awaits_verdict(principle: Principle) -> bool:
    is_unconfirmed = principle.status in ("mature", "candidate") and principle.origin in ("learned", "agent")
    return is_unconfirmed or principle.stale or bool(principle.retraction)


def _quotes(view: Visibility, item: Item, episode_ids: Sequence[str]) -> list[QuoteJson]:
    """Return the episodes as JSON, oldest first, each with the `words` that a model quoted from it, if any."""
    quoted = item.quoted if isinstance(item, Principle) else {}
    found = sorted(view.shown(items.by_id(view.store.graph, episode_ids)), key=lambda one: one.at)
    return [{**one.to_json(), "words": quoted.get(one.id)} for one in found]
