"""The log of readings: it stores checked findings, derives items from them, and undoes them.

The work to be derived is recorded in the state before the first write, and deleted after the last. So a daemon that is
killed in between finishes the work at its next reflection.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from soulgraph.core.errors import NotFound, Unavailable
from soulgraph.core.ids import make_id
from soulgraph.core.times import iso
from soulgraph.graph import episodes
from soulgraph.graph import reading as read_marks
from soulgraph.protocol.results.reading import LoggedChange, LoggedReading, ReadingOutcome
from soulgraph.reflection import findings as found
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.findings import Finding, Findings, Route
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.reading import applier, rule_files
from soulgraph.reflection.reading.applier import Refusal
from soulgraph.reflection.reading.operations import Answer
from soulgraph.reflection.reading.records import Reading, Readings
from soulgraph.reflection.reading.task import Task
from soulgraph.reflection.signals import exchanges, step
from soulgraph.store.store import Store

_SHORTEST_ID = 6  # characters of an id that `undo` needs
_UNDERIVED = "reading:underived"
FILES_CHANGED = "reading:files_changed"  # a state key, set when `guards.adopt` must go over the rule files again


@dataclass(frozen=True, slots=True)
class _Underived:
    """A stored note of what `derive` has yet to update after findings were added or removed."""

    project_id: str | None
    episodes: list[str]
    principles: list[str]
    reading: str | None = None  # the id of a new reading, whose episodes are to be marked as read


def apply(store: Store, task: Task, answer: Answer, route: Route) -> ReadingOutcome:
    """Check an answer, store its findings, and update the items that are derived from them."""
    with store.reflecting:
        derive(store)  # finish any work that an earlier failure left
        _check_still_open(store, task)
        key = make_id("reading", task.id, *map(repr, answer.operations))
        checked = applier.check(store, task, answer.operations, route, key)
        reading = _reading(store, task, key, route, checked, is_whole=answer.is_whole)
        _note_change(store, task.project_id, checked.findings, reading, is_new=True)
        if checked.findings or task.kind != "turn":
            store.cached(Readings).add(reading, checked.findings)
        derive(store)
        return _outcome(store, reading, checked.findings, checked.refusals, task.prompts if answer.is_whole else 0)


def _check_still_open(store: Store, task: Task) -> None:
    """Raise if some of the task's episodes were forgotten or read while the model worked, with no lock held."""
    wanted = {episode.id for episode in (*task.messages.values(), *task.covers)}
    now = {episode.id: episode for episode in episodes.by_id(store.graph, wanted)}
    if now.keys() != wanted or any(now[one.id].read == "whole" for one in task.covers if one.role == "user"):
        raise Unavailable("Part of this task has been forgotten, or read by another reader. Ask for the next task.")


def _reading(store: Store, task: Task, key: str, route: Route, checked: applier.Checked, *, is_whole: bool) -> Reading:
    """Build the record of a reading. An incomplete answer marks nothing as read."""
    covered = [episode.id for episode in task.covers]
    if task.kind == "turn":
        taught = (one for one in checked.findings if not isinstance(one, found.Correction | found.Merge))
        quoted = {source for finding in taught for source in finding.sources}
        covered = [one.id for one in task.messages.values() if one.id in quoted and one.read != "whole"]
    lines = {passage.file: tuple(map(rule_files.digest, passage.lines)) for passage in task.passages.values()}
    return Reading(
        id=key,
        at=store.now(),
        project_id=task.project_id,
        kind=task.kind,
        route=route,
        refused=len(checked.refusals),
        episodes=tuple(covered) if is_whole else (),
        lines=lines if is_whole else {},
        compared=tuple(item.id for item in task.known.values()) if is_whole and task.kind == "comparison" else (),
    )


def _note_change(
    store: Store,
    project_id: str | None,
    changed: Sequence[Finding],
    reading: Reading | None = None,
    *,
    is_new: bool = False,
) -> None:
    """Record what `derive` will have to update. Call this before findings are added or removed."""
    quoted = {quote.episode for finding in changed for quote in finding.quotes}
    cache = store.cached(PrincipleCache).all
    principles: set[str] = set()
    for finding in changed:
        is_about_principles = isinstance(finding, found.Teaching | found.Merge)
        principles.update(target for target in finding.targets if is_about_principles or target in cache)
    touched = sorted({*quoted, *(reading.episodes if reading else ())})
    underived = _Underived(project_id, touched, sorted(principles), reading.id if reading and is_new else None)
    store.state.set(_UNDERIVED, [*store.state.get(_UNDERIVED, []), asdict(underived)])
    if (reading and reading.lines) or any(isinstance(finding, found.FileRule) for finding in changed):
        store.state.set(FILES_CHANGED, True)


def remove(store: Store, findings: Sequence[Finding]) -> None:
    """Remove findings whose evidence has gone. The next `derive` removes the items that were derived from them."""
    for project_id in {finding.project_id for finding in findings}:
        _note_change(store, project_id, [finding for finding in findings if finding.project_id == project_id])
    store.cached(Findings).remove(findings)


def catch_up(store: Store) -> None:
    """Finish any work that a failure left. Call this before making a task, so that nothing is read twice."""
    if store.graph.has_failed or store.state.get(_UNDERIVED):
        with store.reflecting:
            derive(store)


def derive(store: Store) -> None:
    """Bring corrections, principles, decisions, facts and lessons in step with the findings that last changed."""
    if not (noted := store.state.get(_UNDERIVED)):
        return
    for underived in (_Underived(**one) for one in noted):
        if reading := store.cached(Readings).by_id.get(underived.reading or ""):
            read_marks.mark(store.graph, reading.episodes, "turn" if reading.kind == "turn" else "whole")
        step.record(store, exchanges.prompts_affected_by(store.graph, episodes.by_id(store.graph, underived.episodes)))
        store.cached(PrincipleUpdater).reread(underived.principles)
        store.cached(PrincipleUpdater).update()
        decision_sync.reread(store, underived.project_id, underived.episodes)
        knowledge.sync(store, underived.project_id)
    store.state.delete(_UNDERIVED)


def _outcome(
    store: Store, reading: Reading, findings: Sequence[Finding], refusals: Sequence[Refusal], prompts: int
) -> ReadingOutcome:
    return ReadingOutcome(
        reading=reading.id,
        prompts=prompts,
        applied=dict(Counter(finding.action for finding in findings)),
        refused=[f"Operation {refusal.operation}: {refusal.reason}" for refusal in refusals],
        changes=[_change(store, finding) for finding in findings],
    )


def _change(store: Store, finding: Finding) -> LoggedChange:
    target = finding.targets[0]
    principle = store.cached(PrincipleCache).all.get(target)
    made = (one.text for one in store.cached(Findings).about(target) if isinstance(one, found.Knowledge))
    status: str | None = None
    if principle:
        status = "awaits the person's confirmation" if principle.retraction else principle.status
    return LoggedChange(
        id=finding.id,
        action=finding.action,
        target=target,
        text=principle.text if principle and not isinstance(finding, found.Teaching) else next(made, finding.text),
        status=status,
        quotes=[quote.words for quote in finding.quotes],
    )


def listed(store: Store, project_id: str | None, limit: int) -> list[LoggedReading]:
    """Return the latest readings with their changes, oldest first."""
    readings = [one for one in store.cached(Readings).by_id.values() if project_id in (None, one.project_id)]
    return [_logged(store, reading) for reading in sorted(readings, key=lambda one: one.at)[-limit:]]


def _of_reading(store: Store, reading: Reading) -> list[Finding]:
    return [finding for finding in store.cached(Findings).by_id.values() if finding.reading == reading.id]


def _logged(store: Store, reading: Reading) -> LoggedReading:
    return LoggedReading(
        id=reading.id,
        time=iso(reading.at),
        project=store.graph.project_names.get(reading.project_id or ""),
        kind=reading.kind,
        route=reading.route,
        refused=reading.refused,
        changes=[_change(store, finding) for finding in _of_reading(store, reading)],
    )


def undo(store: Store, reference: str) -> list[LoggedChange]:
    """Take back one change, or a whole reading. The local guesses that a reading had cleared then come back."""
    with store.reflecting:
        findings, readings = store.cached(Findings), store.cached(Readings)
        keys = [key for key in (*findings.by_id, *readings.by_id) if key.startswith(reference)]
        if len(keys) != 1 or len(reference) < _SHORTEST_ID:
            raise NotFound(f"No one change or reading has the id {reference[:40]!r}. `soulgraph learn log` lists them.")
        reading = readings.by_id.get(keys[0])
        gone = _of_reading(store, reading) if reading else [findings.by_id[keys[0]]]
        undone = [_change(store, finding) for finding in gone]
        _note_change(store, reading.project_id if reading else gone[0].project_id, gone, reading)
        findings.remove(gone)
        if reading:
            marked = episodes.by_id(store.graph, reading.episodes)
            if reading.kind == "turn":
                read_marks.mark(store.graph, (one.id for one in marked if one.read == "turn"), None)
            else:
                read_marks.mark(store.graph, (one.id for one in marked), "undone")
            readings.remove([reading.id])
        derive(store)
        return undone
