"""Each principle's guard, from proposed to active to lifted. A principle has at most one, under its own id."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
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
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

type FiringResult = Literal["denied", "asked", "sent back"]


@dataclass(frozen=True, slots=True)
class Firing:
    id: str
    verdict: FiringResult
    detail: str


@dataclass(frozen=True, slots=True)
class GuardEntry:
    """A guard as it stands today."""

    principle: Principle
    state: GuardState
    form: Form
    draft: Form | None = None  # a change to an accepted form
    once: bool = False

    @property
    def guard(self) -> Guard:
        principle = self.principle
        return Guard(principle.id, principle.text, self.form, principle.project_id, principle.directory or "")

    @property
    def offered(self) -> "GuardEntry":
        """What accepting would put in force."""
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
        }


class GuardRepository(Cached):
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.RLock()
        self._records = {record.principle: record for record in nodes.load(store.graph)}

    def entry(self, principle: Principle) -> GuardEntry | None:
        if principle.status in ("deprecated", "rejected"):
            return None
        record = self._records.get(principle.id) or StoredGuard(principle.id)
        draft = from_yaml(record.draft) if record.draft else None
        # An approval covers the rule as it read. Once the rule asks for something else, its guard is a proposal again.
        if record.form and (record.basis == _basis(principle) or len({one.text for one in principle.history}) == 1):
            state = "proposed" if record.state == "active" and principle.status != "rule" else record.state
            return GuardEntry(principle, state, from_yaml(record.form), draft, record.once)
        form = draft or _proposed(principle) or (from_yaml(record.form) if record.form else None)
        return GuardEntry(principle, "proposed", form) if form else None

    def is_decided(self, principle: Principle) -> bool:
        """Whether the person has accepted or lifted its guard."""
        return principle.id in self._records and bool(self._records[principle.id].form)

    def entries(self, project_id: str | None = None) -> list[GuardEntry]:
        """All but the guesses made from a candidate's words."""
        listed = verdicts.listed(self._store, project_id)
        return [entry for p in listed if (p.is_live or p.id in self._records) and (entry := self.entry(p))]

    def active(self, project_id: str | None) -> list[Guard]:
        known = self._store.cached(PrincipleCache).all
        here = (known[key] for key in self._records if key in known and reaches(self._store, known[key], project_id))
        entries = map(self.entry, here)
        return [entry.guard for entry in entries if entry and entry.state == "active"]

    def active_at(self, place: Place | None) -> list[Guard]:
        """The global ones, those of the place's project, and those of the projects that it lies in."""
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
        """Changes nothing that is in force."""
        with self._lock:
            record = self._records.get(principle.id) or StoredGuard(principle.id)
            self._save(replace(record, draft=form.to_yaml()), "drafted")
            return self.get(principle)

    def accept(self, principle: Principle, form: Form | None) -> GuardEntry:
        """Approves the principle too."""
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

    def fired(self, firings: Sequence[Firing], session: str | None) -> list[str]:
        """Logs guards that were broken, and returns the ids of those to enforce."""
        with self._lock:
            known = [firing for firing in firings if firing.id in self._records]
            enforced = [firing for firing in known if not self._records[firing.id].once]
            # A lift is not spent on a call that another guard denies anyway.
            waived = [] if any(f.verdict == "denied" for f in enforced) else [f for f in known if f not in enforced]
            for firing in waived:
                self._save(replace(self._records[firing.id], once=False), "let through", firing.detail, session)
            for firing in enforced:
                nodes.note(self._store.graph, firing.id, self._store.now(), firing.verdict, firing.detail, session)
            return [firing.id for firing in enforced]

    def prune(self) -> None:
        """Drops the guards of principles that were deleted or forgotten."""
        with self._lock:
            if self._records and (gone := self._records.keys() - {p.id for p in verdicts.listed(self._store)}):
                nodes.delete(self._store.graph, gone)
                self._records = {key: record for key, record in self._records.items() if key not in gone}

    def _save(self, record: StoredGuard, event: str, detail: str = "", session: str | None = None) -> None:
        if record != self._records.get(record.principle):
            nodes.write(self._store.graph, record)
            self._records = self._records | {record.principle: record}
            nodes.note(self._store.graph, record.principle, self._store.now(), event, detail, session)


def reaches(store: Store, principle: Principle, project_id: str | None) -> bool:
    """Whether its guard holds in a project. Only what the person approved there can overrule a guard."""
    if project_id not in principle.overruled:
        return principle.covers(project_id)
    rivals = (store.cached(PrincipleCache).all.get(key) for key in principle.tensions)
    return not any(rival and rival.status == "rule" and rival.project_id == project_id for rival in rivals)


def _proposed(principle: Principle) -> Form | None:
    """The guard of a model that read the rule, or its word that there is none; otherwise the local guess."""
    if details := principle.details:
        return _within_paths(from_yaml(details.guard) if details.guard else None, principle)
    return _within_paths(propose(principle.text), principle)


def _within_paths(form: Form | None, principle: Principle) -> Form | None:
    paths = principle.paths
    if not form or not paths or form.path:
        return form
    # A rule file for certain paths says nothing about commands run elsewhere.
    return None if form.command else form.model_copy(update={"files": paths})


def _basis(principle: Principle) -> str:
    form = _within_paths(propose(principle.text), principle)
    return make_id(form.to_yaml() if form else principle.text)
