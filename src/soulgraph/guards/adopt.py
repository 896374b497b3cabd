"""Keeps principles in step with the rules that are written in files.

For a line that a model has read, the model's rules are used. For any other line, those of the local parser are.

A *shelf* is the id of the set of rule files that one device sends for one project folder, or for the person.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.core.items import Details, Item, Principle, Status, WrittenIn, only
from soulgraph.guards import markdown
from soulgraph.guards.propose import propose
from soulgraph.guards.repository import GuardRepository
from soulgraph.guards.rule_discovery import WrittenRule
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.meaning import is_harmless
from soulgraph.reflection.principles.model_evidence import is_judged_harmless
from soulgraph.reflection.reading import rule_files
from soulgraph.reflection.reading.log import FILES_CHANGED
from soulgraph.reflection.reading.rule_files import RuleFile
from soulgraph.store.store import Store

WRITTEN_CONFIDENCE = 90
MOST_RULES = 300  # the most that the local parser takes from one file; a file with more is probably a manual


@dataclass(frozen=True, slots=True)
class _Rule:
    written: WrittenRule
    details: Details | None = None  # if a model read it
    is_replaced: bool = False  # found by the local parser, on a line that a model has read

    @property
    def location(self) -> tuple[str, int]:
        return self.written.file, self.written.line


class _Keys(NamedTuple):
    """The two keys that can identify a written rule within its scope."""

    by_form: str  # from the guard proposed for it, if any, so that a reworded rule keeps its guard and its evidence
    by_words: str


def shelf_of(store: Store, project_id: str | None, name: str, earlier: Sequence[str]) -> str:
    """Return the shelf for a project's files, given its name for the current folder and for earlier folders.

    A project keeps its shelf when its folder moves. Another repository that takes over the old folder would get the
    same name, so it gets one that is made from its project's id as well.
    """
    adopted = {_shelf(one): one.project_id for one in _adopted(store).values() if one.project_id}
    owners = adopted | {file.shelf: file.project_id for file in rule_files.stored(store)}
    for plain in (name, *earlier):
        for shelf in (plain, make_id(plain, project_id or "")):
            if shelf in owners and owners[shelf] == project_id:
                return shelf
    return make_id(name, project_id) if project_id and name in owners else name


def adopt_files(store: Store, project_id: str | None, shelf: str, files: Sequence[RuleFile]) -> None:
    """Store a shelf's files and adopt their rules. `files` must be all the files that the shelf has."""
    files = [rule_files.without_forgotten(store, file) for file in files]
    rule_files.replace_stored(store, shelf, files)
    _adopt(store, project_id, shelf, [rule for file in files for rule in _rules_in(store, file)])


def adopt(store: Store, project_id: str | None, shelf: str, rules: Sequence[WrittenRule]) -> None:
    """Adopt rules that arrive without their files, as earlier clients send them."""
    _adopt(store, project_id, shelf, [_Rule(rule) for rule in rules])


def readopt_after_reading(store: Store) -> None:
    """Adopt the stored files again, if a reading of them was applied or undone."""
    if not store.state.get(FILES_CHANGED):
        return
    with store.reflecting:
        stored = rule_files.stored(store)
        for shelf, project_id in dict.fromkeys((file.shelf, file.project_id) for file in stored):
            files = [file for file in stored if file.shelf == shelf]
            rules = [rule for file in files for rule in _rules_in(store, file)]
            _adopt(store, project_id, shelf, rules, only={file.written.name for file in files})
        store.state.delete(FILES_CHANGED)


def forget(store: Store, forgotten: Sequence[Item]) -> None:
    """Remove the lines of forgotten rules from the stored copies of their files, and the findings in those lines."""
    rules = only(Principle, forgotten)
    for file in rule_files.stored(store):
        here = (file.shelf, file.written.name)
        if texts := {one.text for one in rules if (_shelf(one), one.file) == here}:
            numbers = {rule.written.line for rule in _rules_in(store, file) if rule.written.text in texts}
            rule_files.forget_lines(store, file, numbers)


def merge_duplicate_rules(store: Store, project_id: str) -> None:
    """After two projects are merged, keep one copy of each rule that both had, preferring one the person judged."""
    same_rule = defaultdict(list)
    for one in _adopted(store).values():
        if one.project_id == project_id and one.status != "deprecated":
            same_rule[one.directory, one.paths, one.text].append(one)
    guards = store.cached(GuardRepository)
    for copies in same_rule.values():
        if len(copies) == 1:
            continue
        kept = max(copies, key=lambda one: (guards.is_decided(one), one.status == "rejected", len(one.sources)))
        # The other project's folder may be gone, so the rule follows edits to the remaining project's file.
        shelf = _shelf(next(filter(_was_adopted_there, copies), kept))
        if kept.status == "rule" and kept.written_in and kept.written_in.shelf != shelf:
            verdicts.add(
                store,
                kept.text,
                origin="file",
                key=kept.written_in.key,
                project_id=project_id,
                directory=kept.directory,
                confidence=WRITTEN_CONFIDENCE,
                extra=replace(kept.written_in, shelf=shelf),
            )
        verdicts.delete(store, *(one.id for one in copies if one is not kept))


def _was_adopted_there(rule: Principle) -> bool:
    """Whether the rule was adopted in its current project, and not in one that was merged into it."""
    written = WrittenRule(rule.text, file="", line=0, at=0, directory=rule.directory or "", paths=rule.paths)
    return rule.written_in is not None and rule.written_in.key in _keys(rule.project_id, written)


def _adopted(store: Store) -> dict[str, Principle]:
    """Return the principles that came from rule files, by key. `shared_rules` looks after the shared ones."""
    return {one.written_in.key: one for one in verdicts.listed(store) if one.written_in and not one.shared}


def _shelf(rule: Principle) -> str:
    return rule.written_in.shelf if rule.written_in else ""


def _rules_in(store: Store, file: RuleFile) -> Iterator[_Rule]:
    """Yield the rules that the local parser finds in a file, and then those that a model found."""
    source, document = file.written, markdown.read(file.written.text)
    unread = set(rule_files.unread_lines(store, file))

    def written(text: str, line: int) -> WrittenRule:
        return WrittenRule(text, source.name, line, source.at, source.directory, document.paths, source.by_agent)

    for line, text in document.rules[:MOST_RULES]:
        yield _Rule(written(text, line), is_replaced=line - 1 not in unread)
    for line, found in rule_files.rules_of(store, file):
        yield _Rule(written(found.text, line), found.details)


def _adopt(
    store: Store, project_id: str | None, shelf: str, rules: Sequence[_Rule], only: Collection[str] | None = None
) -> None:
    """Make the shelf's principles match `rules`: add or update these, and retire those that are gone.

    With `only`, just the rules of the files with those names can be retired.
    """
    known, project = _adopted(store), store.projects.get(project_id or "")
    former_ids = project.aliases_of_kind("id") if project else []
    wanted = _keyed(project_id, former_ids, _without_superseded(store, project_id, rules, known), known)
    extras = {key: _written_in(key, shelf, rule) for key, rule in wanted.items()}
    changed = [key for key, rule in wanted.items() if not _is_up_to_date(known.get(key), rule.written, extras[key])]
    absent = (old for key, old in known.items() if key not in wanted and _shelf(old) == shelf)
    gone = [old for old in absent if old.status not in ("deprecated", "rejected")]
    gone = [old for old in gone if only is None or old.file in only]
    if not changed and not gone:
        return  # early, because a change has to wait for any running reflection
    replaced = {rule.written.text for rule in rules if rule.is_replaced}
    with verdicts.batch(store):
        for key in changed:
            rule = wanted[key].written
            verdicts.add(
                store,
                rule.text,
                origin="file",
                key=key,
                project_id=project_id,
                directory=rule.directory or None,
                status=_status(wanted[key]),
                confidence=None if rule.by_agent else WRITTEN_CONFIDENCE,
                at=None if key in known else min(rule.at, store.now()),
                extra=extras[key],
            )
        for old in gone:
            if old.text in replaced:  # a guess by the local parser, which a model's reading has replaced
                verdicts.delete(store, old.id)
            else:
                verdicts.retire(store, old.id, f"no longer in {old.file}")


def _without_superseded(
    store: Store, project_id: str | None, rules: Sequence[_Rule], known: Mapping[str, Principle]
) -> list[_Rule]:
    """Choose between the local parser's rules and the model's, on the lines that a model has read.

    The model's rules win, but a local rule stays if the person has rejected it or decided on its guard. If the model
    found exactly one rule on that line, it is taken to be the same rule and is dropped.

    A shared rule with the same words wins over both, with the same exception.
    """
    guards = store.cached(GuardRepository)
    judged = {
        one.text
        for one in known.values()
        if one.project_id == project_id and (one.status == "rejected" or guards.is_decided(one))
    }
    here = verdicts.listed(store, project_id) if project_id else []
    shared = {(one.directory or "", one.text) for one in here if one.shared and one.status != "deprecated"}
    kept = [
        rule
        for rule in rules
        if rule.written.text in judged
        or not (rule.is_replaced or (rule.written.directory, rule.written.text) in shared)
    ]
    judged_lines = {rule.location for rule in kept if rule.is_replaced}
    model_counts = Counter(rule.location for rule in kept if rule.details)
    duplicated = {location for location in judged_lines if model_counts[location] == 1}
    return [rule for rule in kept if not (rule.details and rule.location in duplicated)]


def _keyed(
    project_id: str | None, former_ids: Sequence[str], rules: Sequence[_Rule], known: Mapping[str, Principle]
) -> dict[str, _Rule]:
    """Return the rules by key. Of two different rules with the same guard, the second is keyed by its words.

    A rule with unchanged words keeps its key, even if a different guard would be proposed for them.
    """
    earlier = {
        (one.directory or "", one.paths, one.text): key
        for key, one in known.items()
        if one.project_id == project_id and one.status != "deprecated"
    }
    wanted: dict[str, _Rule] = {}
    for rule in sorted(rules, key=lambda rule: rule.written.by_agent):
        written = rule.written
        key, by_words = _keys(project_id, written)
        if key not in known:  # it may have been adopted in a project that was merged into this one
            former_keys = (_keys(former_id, written).by_form for former_id in former_ids)
            key = next((former for former in former_keys if former in known), key)
        key = earlier.get((written.directory, written.paths, written.text), key)
        is_taken = key in wanted and _keys(project_id, wanted[key].written).by_words != by_words
        wanted.setdefault(by_words if is_taken else key, rule)
    return wanted


def _written_in(key: str, shelf: str, rule: _Rule) -> WrittenIn:
    return WrittenIn(key, shelf, rule.written.file, rule.written.paths, rule.details)


def _status(rule: _Rule) -> Status:
    """Return the status for an adopted rule. One from the agent's memory is unconfirmed: the person may not know it."""
    text = rule.written.text
    if not rule.written.by_agent:
        return "rule"
    is_safe = is_judged_harmless(text, rule.details) if rule.details else is_harmless(text)
    return "mature" if is_safe else "candidate"


def _is_up_to_date(old: Principle | None, rule: WrittenRule, extra: WrittenIn) -> bool:
    """Whether the rule needs no update: it is stored unchanged, or belongs to another clone or device."""
    if not old or old.status == "deprecated":
        return False
    return _shelf(old) != extra.shelf or (old.extra == extra and old.text == rule.text)


def _keys(project_id: str | None, rule: WrittenRule) -> _Keys:
    form, scope = propose(rule.text), (project_id or "", rule.directory, *rule.paths)
    words = " ".join(rule.text.lower().replace("`", "").rstrip(".").split())
    return _Keys(make_id(*scope, form.to_yaml() if form else words), make_id(*scope, words))
