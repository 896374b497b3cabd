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
    standing = {
        key: life
        for key, life in lives.items()
        if life.history and (life.asserted or life.statement or life.testimony.text)
    }
    by_term: dict[str, list[str]] = {}
    for key, life in standing.items():
        for term in subjects(life.history[-1].text):
            by_term.setdefault(term, []).append(key)
    found: dict[str, Opposition] = {}
    for key, life in lives.items():
        now = life.history[-1] if life.history else None
        for at, demand in life.asserted[-3:] if not (now and now.status == "rejected") else ():
            text = now.text if now and not demand.changes_mind else demand.text
            reach = _reach(life) if now else {demand.project_id}
            # A bare choice such as "use yarn" shares no term with its rival.
            is_bare = demand.changes_mind or len(subjects(text)) < 3
            near = standing if is_bare else {other: 0 for term in subjects(text) for other in by_term.get(term, ())}
            earlier = {
                other: standing[other].history[-1].text
                for other in near
                if other != key and standing[other].history[0].at < at and _meet(reach, _reach(standing[other]))
            }
            for other in _contradicted(text, demand, earlier):
                against, theirs = found.setdefault(other, Opposition()), _reach(standing[other])
                if not _prevails(text, demand, now.directory if now else None, standing[other]):
                    against.tensions.append(key)
                elif reach is None or (theirs is not None and theirs <= reach):
                    against.superseded.append(Superseded(at, key))
                else:
                    against.tensions.append(key)
                    against.overruled |= {project: at for project in reach if project}
    return found


def _prevails(text: str, demand: Demand, directory: str | None, earlier: Life) -> bool:
    then = earlier.history[-1]
    if earlier.origin == "file" or directory not in (None, then.directory):  # the file still says so
        return False
    if demand.changes_mind:
        return True
    # What the person approved yields only to their plain word, not to a pattern that was inferred.
    return not is_exception(text, then.text) and (then.status != "rule" or demand.form == "standing")


def _meet(a: set[str | None] | None, b: set[str | None] | None) -> bool:
    return a is None or b is None or bool(a & b)


def _contradicted(text: str, demand: Demand, earlier: Mapping[str, str]) -> list[str]:
    found = [key for key, other in earlier.items() if opposed(text, other)]
    if found or not (demand.changes_mind and demand.form == "standing"):
        return found
    terms = subjects(demand.about or text)
    related = {key: overlap(terms, subjects(other)) for key, other in earlier.items()}
    return [key for key in sorted(related, key=related.__getitem__)[-1:] if related[key] >= _RELATED]
