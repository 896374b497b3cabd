"""How long a principle has gone unused, counted in sessions within its scope, so that a holiday changes nothing."""

from collections.abc import Iterable
from dataclasses import dataclass

from soulgraph.core.items import Principle
from soulgraph.graph import episodes
from soulgraph.reflection.principles.relevance import cues_of
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.store.store import Store

# A state key. By principle: when it was last relevant, and the time up to which sessions have been checked.
_RENEWED = "principles:renewed"


@dataclass(frozen=True, slots=True)
class Idle:
    """When a principle that is no longer relevant began to fade, and when it went stale, if it has."""

    fading_since: float  # halfway to stale
    stale_since: float | None


def idleness(store: Store, live: Iterable[tuple[Principle, float]]) -> dict[str, Idle]:
    """Return, by id, the principles that no prompt has been about for at least half of `stale_sessions`.

    `live` has each live principle with the time of its last evidence or verdict. Principles from rule files,
    frameworks, starters and those about the agent's manner never go idle.
    """
    limit = store.settings.principles.stale_sessions
    known, renewed, found = store.state.get(_RENEWED, {}), {}, {}
    watched = []
    for principle, touched in live:
        if principle.origin in ("learned", "agent", "person") and not cues_of(principle).is_conduct:
            relevant, checked = known.get(principle.id, (0, 0))
            watched.append((principle, max(touched, relevant), checked))
    sessions = episodes.sessions(store.graph, start=min(since for _, since, _ in watched)) if watched else []
    said: dict[str, list[frozenset[str]]] = {}  # by session, the subject terms of each prompt
    for principle, since, checked in watched:
        idle = [s for s in sessions if s["first_at"] > since and principle.covers(s["project_id"])]
        if len(idle) >= limit // 2:
            for session in reversed([s for s in idle[-limit:] if s["last_at"] > checked]):
                name = session["session"]
                if name not in said:
                    said[name] = [subjects(e.own_words[:600]) for e in episodes.prompts_of(store.graph, [name])]
                if any(cues_of(principle).score(terms) >= 1 for terms in said[name]):
                    since = session["first_at"]
                    break
            checked = max(session["last_at"] for session in idle)
            idle = [session for session in idle if session["first_at"] > since]
        renewed[principle.id] = since, checked
        if len(idle) >= limit // 2:
            stale_since = idle[-1]["first_at"] if len(idle) >= limit else None
            found[principle.id] = Idle(fading_since=idle[limit // 2 - 1]["first_at"], stale_since=stale_since)
    store.state.set(_RENEWED, renewed)
    return found
