"""Stores each principle's guard and its state: proposed, active or lifted.

A principle has at most one guard, which has the same id as the principle.
"""

import threading
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Literal

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.guard_form import HELP, Form, from_yaml
from soulgraph.core.ids import make_id
from soulgraph.core.items import Principle
from soulgraph.core.messages import Place
from soulgraph.graph import guards as nodes
from soulgraph.graph.guards import StoredGuard
from soulgraph.guards.judge import Guard
from soulgraph.guards.propose import propose
from soulgraph.protocol.results.guards import GuardState, ListedGuard
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.meaning import opposed
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.store import journal
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.text.terms import ROUTINE

type FiringResult = Literal["denied", "asked", "sent back"]


@dataclass(frozen=True, slots=True)
class Firing:
    """One occasion on which a guard was broken, as the device reports it to the store."""

    id: str  # the guard's
    verdict: FiringResult
    detail: str


@dataclass(frozen=True, slots=True)
class GuardEntry:
    """A principle's guard with its current state."""

    principle: Principle
    state: GuardState
    form: Form
    draft: Form | None = None  # a change to an accepted form, which waits to be accepted too
    once: bool = False  # lifted for the next call that breaks it

    @property
    def guard(self) -> Guard:
        principle = self.principle
        return Guard(principle.id, principle.text, self.form, principle.project_id, principle.directory or "")

    @property
    def offered(self) -> "GuardEntry":
        """The entry that accepting would put in force: the draft if there is one, and otherwise this entry."""
        return replace(self, form=self.draft, draft=None, state="proposed") if self.draft else self

    def to_json(self) -> ListedGuard:
        return {
            "id": self.principle.id,
            "rule": self.principle.text,
            "project": self.principle.project,
            "directory": self.principle.directory,
            "state": self.state,
            "guard": self.form.to_yaml(),
            "draft": self.draft.to_yaml() if self.draft else None,
            "lifted_once": self.once,
            "file": self.principle.file,
        }


class GuardRepository(Cached):
    """The stored guards, cached in memory. Every change is written to the graph and to the guard log."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.RLock()
        self._records = {record.principle: record for record in nodes.load(store.graph)}

    def entry(self, principle: Principle) -> GuardEntry | None:
        """Return the principle's stored or proposed guard. A retired or rejected principle has none."""
        if principle.status in ("deprecated", "rejected"):
            return None
        record = self._records.get(principle.id) or StoredGuard(principle.id)
        draft = from_yaml(record.draft) if record.draft else None
        if principle.shared:
            return _shared_entry(principle, record, draft)
        # An acceptance covers the rule as it was worded then. If the rule has been reworded to ask for something else,
        # its guard is a proposal again.
        if record.form and (record.basis == _basis(principle) or len({one.text for one in principle.history}) == 1):
            state = "proposed" if record.state == "active" and principle.status != "rule" else record.state
            return GuardEntry(principle, state, from_yaml(record.form), draft, record.once)
        form = draft or _proposed(principle) or (from_yaml(record.form) if record.form else None)
        return GuardEntry(principle, "proposed", form) if form else None

    def is_decided(self, principle: Principle) -> bool:
        """Whether the person has accepted or lifted the principle's guard."""
        return principle.id in self._records and bool(self._records[principle.id].form)

    def entries(self, project_id: str | None = None) -> list[GuardEntry]:
        """Return the guards of live principles and all stored guards, but none that is only guessed for a candidate."""
        listed = verdicts.listed(self._store, project_id)
        return [entry for p in listed if (p.is_live or p.id in self._records) and (entry := self.entry(p))]

    def active(self, project_id: str | None) -> list[Guard]:
        known = self._store.cached(PrincipleCache).all
        here = (known[key] for key in self._records if key in known and reaches(self._store, known[key], project_id))
        entries = map(self.entry, here)
        return [entry.guard for entry in entries if entry and entry.state == "active"]

    def active_at(self, place: Place | None) -> list[Guard]:
        """Return the active guards that are global, or belong to the place's project or to a project around it."""
        projects = self._store.projects
        guards = {guard.id: guard for guard in self.active(projects.id_at(place))}
        for repository, project in reversed(projects.around(place)):
            guards |= {one.id: replace(one, root=repository.path) for one in self.active(project.id) if one.project_id}
        return list(guards.values())

    def get(self, principle: Principle) -> GuardEntry:
        if entry := self.entry(principle):
            return entry
        if principle.status in ("deprecated", "rejected"):
            raise SoulgraphError(f"That principle is {principle.status}. `soulgraph principles approve` revives it.")
        raise SoulgraphError(
            f"No guard follows from the words of this rule. Write one with `soulgraph guards edit {principle.id}`, "
            f"or ask your agent to draft it.\n{HELP}"
        )

    def draft(self, principle: Principle, form: Form) -> GuardEntry:
        """Store a form for the person to accept. The guard that is in force does not change."""
        with self._lock:
            record = self._records.get(principle.id) or StoredGuard(principle.id)
            self._save(replace(record, draft=form.to_yaml()), "drafted")
            return self.get(principle)

    def accept(self, principle: Principle, form: Form | None) -> GuardEntry:
        """Activate the guard, with `form` or else the form on offer, and approve its principle."""
        form = form or self.get(principle).offered.form
        verdicts.approve(self._store, principle.id)
        principle = verdicts.get(self._store, principle.id)
        with self._lock:
            self._save(StoredGuard(principle.id, "active", form.to_yaml(), _basis(principle)), "accepted")
            return self.get(principle)

    def lift(self, principle: Principle, *, once: bool) -> GuardEntry:
        with self._lock:
            entry = self.get(principle)
            if not once:
                self._save(StoredGuard(principle.id, "lifted", entry.form.to_yaml(), _basis(principle)), "lifted")
            elif entry.state == "active":
                self._save(replace(self._records[principle.id], once=True), "lifted once")
            else:
                raise SoulgraphError(f"That guard is {entry.state}, so it stops nothing and needs no lifting.")
            return self.get(principle)

    def carry_over(self, entry: GuardEntry, reworded: Principle) -> bool:
        """Keep a guard as it was before its rule was reworded. Returns False if the rule now asks for another."""
        if entry.state == "proposed" or _asks_for_something_else(entry, reworded):
            return False
        with self._lock:
            self._save(replace(self._records[reworded.id], basis=_basis(reworded)), "kept after a rewording")
        return True

    def restore(self, record: StoredGuard) -> None:
        """Put back a guard as `_save` noted it in the journal."""
        with self._lock:
            if record.form or record.draft:
                self._save(record, "undone")
            else:
                nodes.delete(self._store.graph, [record.principle])
                self._records = {key: one for key, one in self._records.items() if key != record.principle}

    def fired(self, firings: Sequence[Firing], session: str | None) -> list[str]:
        """Log guards that were broken, and return the ids of those to enforce: all but the ones lifted for one call."""
        with self._lock:
            known = [firing for firing in firings if firing.id in self._records]
            enforced = [firing for firing in known if not self._records[firing.id].once]
            waived = [firing for firing in known if firing not in enforced]
            if any(firing.verdict == "denied" for firing in enforced):
                waived = []  # a one-time lift is not used up on a call that another guard denies anyway
            for firing in waived:
                self._save(replace(self._records[firing.id], once=False), "let through", firing.detail, session)
            for firing in enforced:
                nodes.note(self._store.graph, firing.id, self._store.now(), firing.verdict, firing.detail, session)
            return [firing.id for firing in enforced]

    def prune(self) -> None:
        """Drop the guards of principles that were deleted or forgotten."""
        with self._lock:
            if self._records and (gone := self._records.keys() - {p.id for p in verdicts.listed(self._store)}):
                nodes.delete(self._store.graph, gone)
                self._records = {key: record for key, record in self._records.items() if key not in gone}

    def _save(self, record: StoredGuard, event: str, detail: str = "", session: str | None = None) -> None:
        if record != self._records.get(record.principle):
            before = self._records.get(record.principle) or StoredGuard(record.principle)
            journal.note("guard", record.principle, asdict(before))
            nodes.write(self._store.graph, record)
            self._records = self._records | {record.principle: record}
            nodes.note(self._store.graph, record.principle, self._store.now(), event, detail, session)


def reaches(store: Store, principle: Principle, project_id: str | None) -> bool:
    """Whether a principle's guard applies in a project.

    Where the principle is overruled, its guard still applies unless the opposing principle is an approved rule there.
    """
    if project_id not in principle.overruled:
        return principle.covers(project_id)
    rivals = (store.cached(PrincipleCache).all.get(key) for key in principle.tensions)
    return not any(rival and rival.status == "rule" and rival.project_id == project_id for rival in rivals)


def _shared_entry(principle: Principle, record: StoredGuard, draft: Form | None) -> GuardEntry | None:
    """Return the guard of a shared rule. What the person decided holds only for the version of the file that they saw.

    The decision stays stored meanwhile, so it holds again when that version returns, as after a visit to a branch.
    """
    offered = principle.shared.guard if principle.shared else ""
    words, _, guard = record.basis.partition(" ")
    # The second case is a form of their own that they have since shared.
    if words == _basis(principle).partition(" ")[0] and (guard == make_id(offered) or record.form == offered):
        return GuardEntry(principle, record.state, from_yaml(record.form), draft, record.once)
    if offered:
        return GuardEntry(principle, "proposed", from_yaml(offered), draft)
    return GuardEntry(principle, "proposed", draft) if draft else None


def _proposed(principle: Principle) -> Form | None:
    """Return the form to propose for a principle.

    If a model has read the rule, its answer is final, even if it gave no guard. Otherwise `propose` guesses one.
    """
    if details := principle.details:
        return _within_paths(from_yaml(details.guard) if details.guard else None, principle)
    return _within_paths(propose(principle.text), principle)


def _within_paths(form: Form | None, principle: Principle) -> Form | None:
    """Limit a form to the `paths:` of the principle's rule file, if it has any."""
    paths = principle.paths
    if not form or not paths or form.path:
        return form
    # A rule file for certain paths says nothing about commands run elsewhere.
    return None if form.command else replace(form, files=paths)


def _asks_for_something_else(entry: GuardEntry, reworded: Principle) -> bool:
    """Whether a rule's new words give another guard, oppose its old words, or have left their subject."""
    old, new = entry.principle.text, reworded.text
    if _basis(reworded) == _basis(entry.principle):
        return False
    if form := propose(new):
        return form != entry.form
    return opposed(old, new) or not subjects(old) & subjects(new) - ROUTINE


def _basis(principle: Principle) -> str:
    """Return a digest of what the rule asks for: of the form guessed from its words, or else of the words."""
    if principle.shared:  # every word counts, since someone else wrote it and a denial repeats it to the agent
        return f"{make_id(principle.text, principle.directory or '')} {make_id(principle.shared.guard)}"
    form = _within_paths(propose(principle.text), principle)
    return make_id(form.to_yaml() if form else principle.text)
