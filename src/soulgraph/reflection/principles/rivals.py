"""Conflicts of a principle: later principles that supersede or contradict it, and remarks that suspend it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from soulgraph.reflection.principles.grouping import Groups
from soulgraph.reflection.principles.lifecycle import Doubted, PrincipleState, Superseded, is_repeat
from soulgraph.reflection.principles.meaning import is_exception, opposed
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.instructions import is_question
from soulgraph.reflection.signals.subjects import mass, subjects
from soulgraph.text.terms import ROUTINE, is_unspaced


@dataclass(slots=True)
class Opposition:
    """What opposes one principle."""

    events: list[Superseded | Doubted] = field(default_factory=list)
    overruled: dict[str, float] = field(default_factory=dict)  # in these projects, from these times
    tensions: list[str] = field(default_factory=list)


def _projects_of(state: PrincipleState) -> set[str | None] | None:
    """The projects in which it holds. None for all."""
    now = state.history[-1]
    return None if now.scope == "global" else {now.project_id, *state.projects}


class Opposites:
    """Which principles ask for opposite things. It compares again only the pairs in which a wording has changed."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._found: dict[str, list[str]] = {}

    def among(self, texts: dict[str, str], asked: Iterable[str]) -> dict[str, list[str]]:
        """Return the ids of the opposites of each principle that is `asked` about. `texts` has all wordings, by id."""
        changed = {key: text for key, text in texts.items() if self._texts.get(key) != text}
        found = {}
        for key in asked:
            is_known = key in self._found and key not in changed
            found[key] = (
                [other for other in self._found[key] if other in texts and other not in changed] if is_known else []
            )
            terms = subjects(texts[key])
            for other, text in (changed if is_known else texts).items():
                # A bare choice such as "use yarn" shares no term with its rival.
                if other != key and (len(terms) < 3 or terms & subjects(text)) and opposed(texts[key], text):
                    found[key].append(other)
        self._texts, self._found = texts, found
        return found


def opposition(states: Mapping[str, PrincipleState], groups: Groups, opposites: Opposites) -> dict[str, Opposition]:
    """Return what opposes each principle, by id. Only one that was asserted firmly can oppose another."""
    established = {
        key: state
        for key, state in states.items()
        if state.history and (state.asserted or state.statement or state.model_evidence.text)
    }
    texts = {key: state.history[-1].text for key, state in established.items()}
    rivals = opposites.among(texts, (key for key, state in established.items() if state.asserted))
    found: dict[str, Opposition] = {}
    for key, state in established.items():
        now, reach = state.history[-1], _projects_of(state)
        assertions = [] if now.status == "rejected" else state.asserted[-3:]
        for at, is_plain in assertions:
            for other in rivals[key]:
                earlier, theirs = established[other], _projects_of(established[other])
                meet = reach is None or theirs is None or reach & theirs
                if earlier.history[0].at >= at or not meet:
                    continue
                against = found.setdefault(other, Opposition())
                if not _prevails(state, is_plain, earlier):
                    against.tensions.append(key)
                elif reach is None or (theirs is not None and theirs <= reach):
                    against.events.append(Superseded(at, key))
                else:
                    against.tensions.append(key)
                    against.overruled |= {project: at for project in reach if project}
        if state.is_guess and (doubts := _doubts(key, states, groups)):
            found.setdefault(key, Opposition()).events += doubts
    return found


def _prevails(later: PrincipleState, is_plain: bool, earlier: PrincipleState) -> bool:
    """Whether the later principle ends the earlier one. `is_plain` means that it was stated outright."""
    now, then = later.history[-1], earlier.history[-1]
    if earlier.origin == "file" or now.directory not in (None, then.directory):  # the file still says so
        return False
    # A principle that the person approved or a model read is ended only by one stated outright, not an inferred one.
    return not is_exception(now.text, then.text) and (is_plain or earlier.is_guess)


def _doubts(key: str, states: Mapping[str, PrincipleState], groups: Groups) -> list[Doubted]:
    """The remarks within a principle's scope that are about it, and are not plainly a repeat."""
    state = states[key]
    text, reach = state.history[-1].text, _projects_of(state)
    terms = subjects(text)

    def is_doubt(demand: Demand) -> bool:
        if not (shared := terms & demand.terms):
            return False
        if demand.form == "withdrawal":
            own = subjects(demand.text)
            named = [term for term in own & terms if not is_unspaced(term)]
            return bool(named) or len(shared) > 1 or (bool(own & terms) and len(own) <= 4)
        if demand.instructs:
            # If the demand has a principle of its own, `opposition` compares the two.
            is_rival = demand.group != key and demand.group in states and states[demand.group].asserted
            return not is_rival and bool(shared - ROUTINE or len(shared) > 1) and opposed(demand.text, text)
        is_about = demand.group == key or mass(shared) > mass(terms) / 2
        only_asks = is_question(demand.about) and not demand.corrects
        return is_about and not only_asks and not is_repeat(demand, text)

    said = (one for one in groups.naming(terms) if one.episode and not one.edit and one.episode not in state.cited)
    later = (one for one in said if one.at > state.history[0].at and (reach is None or one.project_id in reach))
    return sorted({Doubted(one.at, one.episode) for one in later if is_doubt(one)}, key=lambda doubt: doubt.at)
