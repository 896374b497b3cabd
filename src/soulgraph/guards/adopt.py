"""Keeps principles in step with the rules that are written in files.

Where a model has read a line, its rules stand. On the other lines, the local parser's do.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from soulgraph.core.ids import make_id
from soulgraph.core.items import Details, Item, Principle, Status, WrittenIn, only
from soulgraph.guards import markdown
from soulgraph.guards.propose import propose
from soulgraph.guards.repository import GuardRepository
from soulgraph.guards.rule_discovery import WrittenRule
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.meaning import is_harmless
from soulgraph.reflection.principles.model_evidence import is_vouched
from soulgraph.reflection.reading import rule_files
from soulgraph.reflection.reading.log import FILES_CHANGED
from soulgraph.reflection.reading.rule_files import RuleFile
from soulgraph.store.store import Store

WRITTEN_CONFIDENCE = 90
MOST_RULES = 300  # that the local parser takes from one file; past that it is a manual


@dataclass(frozen=True, slots=True)
class _Rule:
    written: WrittenRule
    details: Details | None = None  # if a model read it
    is_replaced: bool = False  # the local parser's, on a line that a model has read


def shelf_of(store: Store, project_id: str | None, name: str, earlier: Sequence[str]) -> str:
    """A shelf keeps its name when its folder moves, so a repository that takes the folder's place needs another."""
    adopted = {_shelf(one): one.project_id for one in _adopted(store).values() if one.project_id}
    owners = adopted | {file.shelf: file.project_id for file in rule_files.stored(store)}
    names = [one for each in (name, *earlier) for one in (each, make_id(each, project_id or ""))]
    ours = (one for one in names if one in owners and owners[one] == project_id)
    return next(ours, names[1] if project_id and name in owners else name)


def adopt_files(store: Store, project_id: str | None, shelf: str, files: Sequence[RuleFile]) -> None:
    """`files` are all that one shelf holds now."""
    files = [rule_files.without_forgotten(store, file) for file in files]
    rule_files.keep(store, shelf, files)
    _adopt(store, project_id, shelf, [rule for file in files for rule in _rules_in(store, file)])


def adopt(store: Store, project_id: str | None, shelf: str, rules: Sequence[WrittenRule]) -> None:
    """For rules that come without their files."""
    _adopt(store, project_id, shelf, [_Rule(rule) for rule in rules])


def follow_readings(store: Store) -> None:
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
    """Take the lines of forgotten rules out of the stored copies of their files, with what a model read in them."""
    rules = only(Principle, forgotten)
    for file in rule_files.stored(store):
        here = (file.shelf, file.written.name)
        if texts := {one.text for one in rules if (_shelf(one), one.file) == here}:
            numbers = {rule.written.line for rule in _rules_in(store, file) if rule.written.text in texts}
            rule_files.forget_lines(store, file, numbers)


def join_twins(store: Store, project_id: str) -> None:
    """After a merge: of a rule that both projects had adopted, keep the copy that the person has judged."""
    twins = defaultdict(list)
    for one in _adopted(store).values():
        if one.project_id == project_id and one.status != "deprecated":
            twins[one.directory, one.paths, one.text].append(one)
    guards = store.cached(GuardRepository)
    for copies in (copies for copies in twins.values() if len(copies) > 1):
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
    """Whether its key was made from the id of the project that it is in now."""
    written = WrittenRule(rule.text, "", 0, 0, rule.directory or "", rule.paths)
    return rule.written_in is not None and rule.written_in.key in _keys(rule.project_id, written)


def _adopted(store: Store) -> dict[str, Principle]:
    return {one.written_in.key: one for one in verdicts.listed(store) if one.written_in}


def _shelf(rule: Principle) -> str:
    return rule.written_in.shelf if rule.written_in else ""


def _rules_in(store: Store, file: RuleFile) -> Iterator[_Rule]:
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
    """Rules that the shelf held before and no longer does are retired. With `only`, just those of these files."""
    known, project = _adopted(store), store.projects.get(project_id or "")
    former_ids = project.known_by("id") if project else []
    wanted = _keyed(project_id, former_ids, _standing(store, project_id, rules, known), known)
    extras = {key: _extra(key, shelf, rule) for key, rule in wanted.items()}
    changed = [key for key, rule in wanted.items() if not _is_settled(known.get(key), rule.written, extras[key])]
    ours = (old for key, old in known.items() if key not in wanted and _shelf(old) == shelf)
    gone = [old for old in ours if old.status not in ("deprecated", "rejected")]
    gone = [old for old in gone if only is None or old.file in only]
    if not changed and not gone:
        return  # without waiting for reflection, as a change must
    replaced = {rule.written.text for rule in rules if rule.is_replaced}
    with verdicts.together(store):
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
            if old.text in replaced:  # it was never more than a guess
                verdicts.delete(store, old.id)
            else:
                verdicts.retire(store, old.id, f"no longer in {old.file}")


def _standing(
    store: Store, project_id: str | None, rules: Sequence[_Rule], known: Mapping[str, Principle]
) -> list[_Rule]:
    """A rule that the person has rejected or guarded stays as they saw it, in place of the model's for its line."""
    guards = store.cached(GuardRepository)
    judged = {
        one.text
        for one in known.values()
        if one.project_id == project_id and (one.status == "rejected" or guards.is_decided(one))
    }
    kept = [rule for rule in rules if not rule.is_replaced or rule.written.text in judged]
    taken = {(rule.written.file, rule.written.line) for rule in kept if rule.is_replaced}
    read = Counter((rule.written.file, rule.written.line) for rule in kept if rule.details)
    twins = {place for place in taken if read[place] == 1}
    return [rule for rule in kept if not (rule.details and (rule.written.file, rule.written.line) in twins)]


def _keyed(
    project_id: str | None, former_ids: Sequence[str], rules: Sequence[_Rule], known: Mapping[str, Principle]
) -> dict[str, _Rule]:
    """A rule keeps the key that its words had, even if another guard now follows from them."""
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
            key = next((old for one in former_ids if (old := _keys(one, written)[0]) in known), key)
        key = earlier.get((written.directory, written.paths, written.text), key)
        is_taken = key in wanted and _keys(project_id, wanted[key].written)[1] != by_words
        wanted.setdefault(by_words if is_taken else key, rule)
    return wanted


def _extra(key: str, shelf: str, rule: _Rule) -> WrittenIn:
    return WrittenIn(key, shelf, rule.written.file, rule.written.paths, rule.details)


def _status(rule: _Rule) -> Status:
    """The person may never have read what the agent wrote in its own memory."""
    text = rule.written.text
    if not rule.written.by_agent:
        return "rule"
    is_safe = is_vouched(text, rule.details) if rule.details else is_harmless(text)
    return "mature" if is_safe else "candidate"


def _is_settled(old: Principle | None, rule: WrittenRule, extra: WrittenIn) -> bool:
    """Stored as it reads, or held by another clone or device."""
    if not old or old.status == "deprecated":
        return False
    return _shelf(old) != extra.shelf or (old.extra == extra and old.text == rule.text)


def _keys(project_id: str | None, rule: WrittenRule) -> tuple[str, str]:
    """By what it checks, so that rewording it keeps its guard and its evidence; and by its words."""
    form, scope = propose(rule.text), (project_id or "", rule.directory, *rule.paths)
    words = " ".join(rule.text.lower().replace("`", "").rstrip(".").split())
    return make_id(*scope, form.to_yaml() if form else words), make_id(*scope, words)
