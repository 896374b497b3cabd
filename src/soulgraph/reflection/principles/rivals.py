"""Conflicts of a principle: later principles that supersede or contradict it, and remarks that suspend it."""

from collections.abc import Callable, Collection, Iterable, Mapping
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


def is_established(state: PrincipleState) -> bool:
    """Whether a principle was asserted firmly, stated or read by a model. Only such a one can be opposed."""
    return bool(state.history and (state.asserted or state.statement or state.model_evidence.text))


class Opposites:
    """Which principles ask for opposite things. It compares again only the pairs in which a wording has changed."""

    def __init__(self) -> None:
        self._texts: dict[str, str] = {}
        self._terms: dict[str, frozenset[str]] = {}
        self._found: dict[str, list[str]] = {}

    def among(self, texts: dict[str, str], asked: Iterable[str]) -> dict[str, list[str]]:
        """Return the ids of the opposites of each principle that is `asked` about. `texts` has all wordings, by id."""
        changed = {key: text for key, text in texts.items() if self._texts.get(key) != text}
        self._terms = {key: subjects(text) if key in changed else self._terms[key] for key, text in texts.items()}
        found = {}
        for key in asked:
            is_known = key in self._found and key not in changed
            found[key] = (
                [other for other in self._found[key] if other in texts and other not in changed] if is_known else []
            )
            terms = self._terms[key]
            for other, text in (changed if is_known else texts).items():
                # A bare choice such as "use yarn" shares no term with its rival.
                if other != key and (len(terms) < 3 or terms & self._terms[other]) and opposed(texts[key], text):
                    found[key].append(other)
        self._texts, self._found = texts, found
        return found


class Doubts:
    """The remarks that cast doubt on each guessed principle. It looks again only at the groups that have changed."""

    def __init__(self, states: Mapping[str, PrincipleState], groups: Groups) -> None:
        self._states, self._groups = states, groups
        self._found: dict[str, dict[str, set[Doubted]]] = {}  # by principle, and by the group of the remarks
        self._changed: dict[str, set[str]] = {}  # by principle: the groups to look at again

    def note_changes(self, groups: Collection[str]) -> None:
        """Take note that these groups were replayed."""
        for group in groups:
            self._found.pop(group, None)
            self._changed.pop(group, None)
        for changed in self._changed.values():
            changed.update(groups)

    def about(self, key: str) -> list[Doubted]:
        """Return the remarks within a principle's scope that are about it and are not plainly a repeat."""
        is_doubt = _doubt_test(key, self._states)
        if key not in self._found:
            self._found[key] = {}
            self._changed[key] = self._groups.naming(subjects(self._states[key].history[-1].text))
        found = self._found[key]
        for group in self._changed[key]:
            members = self._groups.members.get(group, {}).values()
            if doubts := {Doubted(one.at, one.episode) for one in members if is_doubt(one)}:
                found[group] = doubts
            else:
                found.pop(group, None)
        self._changed[key] = set()
        return sorted(set().union(*found.values()), key=lambda doubt: (doubt.at, doubt.episode))


def opposition(states: Mapping[str, PrincipleState], opposites: Opposites, doubts: Doubts) -> dict[str, Opposition]:
    """Return what opposes each principle, by id. Only one that was asserted firmly can oppose another."""
    established = {key: state for key, state in states.items() if is_established(state)}
    texts = {key: state.history[-1].text for key, state in established.items()}
    rivals = opposites.among(texts, (key for key, state in established.items() if state.asserted))
    found: dict[str, Opposition] = {}
    for key, state in established.items():
        if not (rivals.get(key) or state.is_guess):
            continue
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
        if state.is_guess and (remarks := doubts.about(key)):
            found.setdefault(key, Opposition()).events += remarks
    return found


def _prevails(later: PrincipleState, is_plain: bool, earlier: PrincipleState) -> bool:
    """Whether the later principle ends the earlier one. `is_plain` means that it was stated outright."""
    now, then = later.history[-1], earlier.history[-1]
    if earlier.origin == "file" or now.directory not in (None, then.directory):  # the file still says so
        return False
    # A principle that the person approved or a model read is ended only by one stated outright, not an inferred one.
    return not is_exception(now.text, then.text) and (is_plain or earlier.is_guess)


def _doubt_test(key: str, states: Mapping[str, PrincipleState]) -> Callable[[Demand], bool]:
    """Return a function that tells whether a demand casts doubt on this principle."""
    state = states[key]
    text, reach = state.history[-1].text, _projects_of(state)
    terms, since = subjects(text), state.history[0].at

    def is_doubt(demand: Demand) -> bool:
        if demand.at <= since or (reach is not None and demand.project_id not in reach):
            return False
        shared = demand.terms_among(terms)
        if not shared or not demand.episode or demand.edit or demand.episode in state.cited:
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
        if not is_about or (is_question(demand.about) and not demand.corrects):
            return False
        return not is_repeat(demand, text)

    return is_doubt
