"""Keeps principles in step with the rules that a team shares in its repository.

Each file is one written rule, which is known by the file's name. No model reads it, and no guard is guessed for it.
`repository` decides whether its guard is in force.
"""

from collections.abc import Sequence

from soulgraph.core.guard_form import from_yaml
from soulgraph.core.ids import make_id
from soulgraph.core.items import Principle, Shared, WrittenIn
from soulgraph.guards import shareable
from soulgraph.guards.adopt import WRITTEN_CONFIDENCE
from soulgraph.guards.repository import GuardEntry, GuardRepository
from soulgraph.recall.principles import LISTED
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.teams import FOLDER
from soulgraph.teams.sending import SentFolder, SentRule

_TOLD = "shared:told"  # state key: a digest of each version of a guard that the person has been told of
_MOST_TOLD = 2000


class WaitingGuards(Cached):
    """Tells which shared guards the person has yet to hear of."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.projects: set[str] = set()  # those that may have any, so that other prompts need not look

    def take_untold(self, project_id: str | None) -> list[GuardEntry]:
        """Return the guards that wait to be accepted and were not returned before."""
        if project_id not in self.projects:
            return []
        self.projects.discard(project_id)
        guards, told = self._store.cached(GuardRepository), self._store.state.get(_TOLD, [])
        untold = {}
        for one in self._store.cached(PrincipleCache).in_force(project_id):
            if one.shared and one.shared.guard and (entry := guards.entry(one)) and entry.state == "proposed":
                version = make_id(one.id, one.text, one.directory or "", one.shared.guard)
                if version not in told:
                    untold[version] = entry
        if untold:
            self._store.state.set(_TOLD, [*told, *untold][-_MOST_TOLD:])
        return list(untold.values())


def adopt(store: Store, project_id: str, shelves: Sequence[str], folder: SentFolder) -> None:
    """Add, update and retire a project's shared rules. `shelves` are the checkout's names, the current one first."""
    guards = store.cached(GuardRepository)
    here = verdicts.listed(store, project_id)
    adopted = [one for one in here if one.shared and one.project_id == project_id]
    # Two merged projects may both have adopted a file. The last one in this order is kept.
    adopted.sort(key=lambda one: (guards.is_decided(one), one.status != "deprecated"))
    known = {one.file: one for one in adopted}
    theirs = (rule for rule in folder.rules if not shareable.is_source(store, rule.source, project_id))
    wanted = {rule.file: rule for rule in theirs if not _has_twin(store, rule, here, known.get(rule.file))}
    changed = [rule for rule in wanted.values() if _needs_update(known.get(rule.file), rule, shelves)]

    def is_gone(old: Principle) -> bool:
        # A broken file, as in a merge conflict, keeps the rule that it had.
        is_absent = old.file not in wanted and {old.file, FOLDER}.isdisjoint(folder.broken)
        return old is not known[old.file] or bool(is_absent and old.written_in and old.written_in.shelf in shelves)

    gone = [old for old in adopted if old.status not in ("deprecated", "rejected") and is_gone(old)]
    if changed or gone:  # a change has to wait for any running reflection
        with verdicts.batch(store):
            for rule in changed:
                _add(store, project_id, shelves[0], rule, known.get(rule.file))
            for old in gone:
                verdicts.retire(store, old.id, f"no longer in {old.file}")
    _note_listed(store, project_id, folder.rules)
    if any(rule.guard for rule in wanted.values()):
        store.cached(WaitingGuards).projects.add(project_id)


def _has_twin(store: Store, rule: SentRule, here: Sequence[Principle], adopted: Principle | None) -> bool:
    """Whether the person has the same rule already, and has decided on the same guard."""
    if adopted and adopted.status != "deprecated":
        return False
    for one in here:
        if not one.shared and one.status == "rule" and (one.directory or "", one.text) == (rule.directory, rule.text):
            entry = store.cached(GuardRepository).entry(one)
            if not rule.guard or (entry and entry.state != "proposed" and entry.form.to_yaml() == rule.guard):
                return True
    return False


def _needs_update(old: Principle | None, rule: SentRule, shelves: Sequence[str]) -> bool:
    """Whether to store this version. Of two clones that differ, the one whose file changed last wins."""
    if not (old and old.written_in and old.shared) or old.status == "deprecated":
        return True
    differs = (old.text, old.directory or "", old.shared.guard) != (rule.text, rule.directory, rule.guard)
    if old.written_in.shelf in shelves:
        return differs or old.written_in.shelf != shelves[0]
    return differs and rule.at > old.shared.at


def _add(store: Store, project_id: str, shelf: str, rule: SentRule, old: Principle | None) -> None:
    key = old.written_in.key if old and old.written_in else make_id("shared", project_id, rule.file)
    guard = from_yaml(rule.guard).to_yaml() if rule.guard else ""
    verdicts.add(
        store,
        rule.text,
        origin="file",
        key=key,
        project_id=project_id,
        directory=rule.directory or None,
        confidence=WRITTEN_CONFIDENCE,
        at=None if old else min(rule.at, store.now()),
        extra=WrittenIn(key, shelf, rule.file, shared=Shared(guard, rule.at)),
    )


def _note_listed(store: Store, project_id: str, rules: Sequence[SentRule]) -> None:
    """Record which rules the agent reads in an instruction file, so that a session's start does not repeat them."""
    listed: dict[str, list[str]] = {}
    for rule in rules:
        for name in rule.listed_in:
            listed.setdefault(name, []).append(make_id(rule.directory, rule.text))
    if listed != store.state.get(f"{LISTED}{project_id}", {}):
        store.state.set(f"{LISTED}{project_id}", listed)
