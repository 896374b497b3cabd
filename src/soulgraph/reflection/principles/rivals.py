"""Principles that pull against each other: the later one supersedes, overrules in its own project, or is in tension."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from soulgraph.reflection.principles.lifecycle import Life, Superseded
from soulgraph.reflection.principles.meaning import is_exception, opposed, overlap
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.subjects import subjects

_RELATED = 0.15  # overlap of terms from which a declared change of mind is taken to be about an earlier rule


@dataclass(slots=True)
class Opposition:
    superseded: list[Superseded] = field(default_factory=list)
    overruled: dict[str, float] = field(default_factory=dict)  # in these projects, from these times
    tensions: list[str] = field(default_factory=list)


def _reach(life: Life) -> set[str | None] | None:
    now = life.history[-1]
    return None if now.scope == "global" else {now.project_id, *life.projects}


def opposition(lives: Mapping[str, Life]) -> dict[str, Opposition]:
    """What stands against each principle. Only those that were ever put with force can oppose another."""
    listed = {key: life for key, life in lives.items() if life.history}
    by_term: dict[str, list[str]] = {}
    for key, life in listed.items():
        if life.asserted or life.statement:
            for term in subjects(life.history[-1].text):
                by_term.setdefault(term, []).append(key)
    forceful = list(dict.fromkeys(key for keys in by_term.values() for key in keys))
    found: dict[str, Opposition] = {}
    for key, life in lives.items():
        if life.history and life.history[-1].status == "rejected":
            continue
        for at, demand in life.asserted[-3:]:
            text = demand.text if demand.changes_mind or not life.history else life.history[-1].text
            reach = _reach(life) if life.history else {demand.project_id}
            # A bare choice such as "use yarn" shares no term with its rival.
            near = (
                forceful
                if demand.changes_mind or len(subjects(text)) < 3
                else {k: 0 for t in subjects(text) for k in by_term.get(t, ())}
            )
            earlier = [k for k in near if k != key and listed[k].history[0].at < at and _meet(reach, _reach(listed[k]))]
            for other in _contradicted(text, demand, {k: listed[k].history[-1].text for k in earlier}):
                against, theirs = found.setdefault(other, Opposition()), _reach(listed[other])
                folder = life.history[-1].directory if life.history else None
                is_narrower = folder not in (None, listed[other].history[-1].directory)
                if is_narrower or (not demand.changes_mind and is_exception(text, listed[other].history[-1].text)):
                    against.tensions.append(key)
                elif reach is None or (theirs is not None and theirs <= reach):
                    if listed[other].origin == "file":  # the file still says so
                        against.tensions.append(key)
                    else:
                        against.superseded.append(Superseded(at, key))
                else:
                    against.tensions.append(key)
                    against.overruled |= {project: at for project in reach if project}
    return found


def _meet(a: set[str | None] | None, b: set[str | None] | None) -> bool:
    return a is None or b is None or bool(a & b)


def _contradicted(text: str, demand: Demand, earlier: Mapping[str, str]) -> list[str]:
    found = [key for key, other in earlier.items() if opposed(text, other)]
    if found or not (demand.changes_mind and demand.form == "standing"):
        return found
    terms = subjects(demand.about or text)
    related = {key: overlap(terms, subjects(other)) for key, other in earlier.items()}
    return [key for key in sorted(related, key=related.__getitem__)[-1:] if related[key] >= _RELATED]
