"""Validation of a reader's operations. The valid ones become findings; nothing is written here.

An operation that fails a check is refused by itself: the rest of the answer still applies.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.guard_form import read_form
from soulgraph.core.ids import make_id
from soulgraph.core.items import Details, Item
from soulgraph.ingest.redact import redact
from soulgraph.reflection.findings import (
    Correction,
    FileRule,
    Finding,
    Findings,
    Knowledge,
    Merge,
    Quote,
    Retirement,
    Route,
    Summary,
    Teaching,
)
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.reflection.principles.model_evidence import ModelEvidence
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.principles.verdicts import LONGEST
from soulgraph.reflection.reading import operations as ops
from soulgraph.reflection.reading.evidence import OperationRefused, QuoteChecker
from soulgraph.reflection.reading.likeness import likeness
from soulgraph.reflection.reading.task import Task
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.quoting import folded

LIKE_REJECTED = 0.85  # a new principle at least this similar to a rejected one is refused
LONGEST_SUMMARY, LONGEST_NAME = 1000, 120  # characters
MOST_LISTED = 24  # the most keywords, or file patterns, that a finding keeps


@dataclass(frozen=True, slots=True)
class Refusal:
    operation: int  # its number in the answer, from 1
    reason: str


@dataclass(slots=True)
class Checked:
    """The result of checking one answer."""

    findings: list[Finding] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Target:
    """An item that an operation names: a known one, or one made earlier in the same answer."""

    id: str
    kind: str
    text: str
    at: float
    project_id: str | None


def check(
    store: Store, task: Task, operations: Sequence[ops.Operation | ops.Malformed], route: Route, reading: str
) -> Checked:
    """Check each operation, and return the findings and the refusals. The caller must hold `store.reflecting`."""
    applier = _Applier(store, task, route, reading)
    for number, operation in enumerate(operations, 1):
        try:
            applier.checked.findings += list(applier.findings(operation))
        except OperationRefused as refusal:
            applier.checked.refusals.append(Refusal(number, str(refusal)))
    return applier.checked


class _Applier:
    """The checks of one answer. Its methods raise OperationRefused for an invalid operation."""

    def __init__(self, store: Store, task: Task, route: Route, reading: str) -> None:
        self._store, self._task, self._route, self._reading = store, task, route, reading
        self._quote_checker = QuoteChecker(task)
        self._is_isolated = not Visibility.shared(store).sees(task.project_id)
        self._targets = {label: _target(item) for label, item in task.known.items()}
        self.checked = Checked()

    def findings(self, operation: ops.Operation | ops.Malformed) -> Iterator[Finding]:
        match operation:
            case ops.Malformed():
                raise OperationRefused(f"It is malformed ({operation.problem}).")
            case ops.StatePrinciple() if self._task.kind == "files":
                yield self._file_rule(operation)
            case ops.StatePrinciple():
                yield self._add_or_reword(operation)
            case ops.SupportPrinciple():
                yield self._support(self._principle(operation.id), operation)
            case ops.MergePrinciples():
                yield self._merge(operation)
            case ops.Retire():
                yield self._retire(operation)
            case ops.MarkCorrection():
                yield from self._corrections(operation)
            case ops.RecordKnowledge() | ops.RecordLesson():
                yield self._knowledge(operation)
            case ops.SumUp():
                yield self._summary(operation)

    def _common(self, action: str, target: str, text: str, quotes: Sequence[Quote], at: float = 0) -> dict[str, Any]:
        """Return the fields that all findings have. The same operation on the same words always gets the same id."""
        return {
            "id": make_id("finding", action, target, text, *(quote.episode for quote in quotes)),
            "reading": self._reading,
            "route": self._route,
            "text": text,
            "at": at or quotes[-1].at,
            "project_id": self._task.project_id,
            "quotes": tuple(quotes),
        }

    def _named(self, label: str) -> _Target:
        """Return the item that the reader refers to by this label."""
        if not (target := self._targets.get(label.strip("[] "))):
            raise OperationRefused(f"No known item has the id {label[:20]!r}.")
        if self._is_isolated and target.project_id != self._task.project_id:
            raise OperationRefused("This project is isolated, so nothing said in it changes what other projects see.")
        return target

    def _remember(self, label: str, target: _Target) -> None:
        """Let later operations of the same answer refer to this item by its label."""
        self._targets.setdefault(label or target.id, target)

    def _principle(self, label: str) -> _Target:
        target = self._named(label)
        if target.kind != "principle":
            raise OperationRefused(f"{label[:20]} is a {target.kind}, not a principle.")
        if (stored := self._store.cached(PrincipleCache).all.get(target.id)) and stored.status == "rejected":
            raise OperationRefused("The person has rejected that principle.")
        return target

    def _is_owned_by_person(self, principle: _Target) -> bool:
        """Whether the person approved or wrote the principle, or it comes from a rule file."""
        state = self._store.cached(PrincipleUpdater).states.get(principle.id)
        return bool(state and state.history and (state.is_owned_by_person or state.origin == "file"))

    def _add_or_reword(self, operation: ops.StatePrinciple) -> Teaching:
        """Check an `add` or a `reword`. Adding a sentence that is already known counts as support for it."""
        text, quotes = _sentence(operation.text), self._quote_checker.typed(operation.evidence)
        self._quote_checker.refuse_if_pasted(text)
        if operation.op == "reword":
            target = self._principle(operation.id)
            if self._is_owned_by_person(target):
                raise OperationRefused("The person approved or wrote that principle, so only they can reword it.")
            self._refuse_outside_scope(target)
        elif duplicate := self._duplicate(text):
            self._remember(operation.id, duplicate)
            return self._support(duplicate, operation)
        else:
            key = make_id("principle", "read", quotes[0].episode, text)
            target = _Target(key, "principle", text, quotes[0].at, self._task.project_id)
            self._remember(operation.id, target)
        # An agent in the middle of its work has read files and tool output, any of which may have misled it.
        is_doubtful = self._task.kind == "turn" and not self._quote_checker.shares_subject(text, quotes)
        return Teaching(
            **self._common(operation.op, target.id, text, quotes),
            action=operation.op,
            principle=target.id,
            strength="weak" if is_doubtful else operation.strength,
            details=self._details(operation),
        )

    def _duplicate(self, text: str) -> _Target | None:
        """Return the project's known principle with the same sentence, if any. Refuse one like a rejected principle."""
        principles, project_id = self._store.cached(PrincipleCache).all, self._task.project_id
        rejected = [one.text for one in principles.values() if one.status == "rejected" and one.covers(project_id)]
        if rejected and likeness(self._store, [text], rejected).max() >= LIKE_REJECTED:
            raise OperationRefused("The person has rejected that principle.")
        ours = (one for one in self._targets.values() if one.kind == "principle" and one.project_id == project_id)
        return next((one for one in ours if folded(one.text).rstrip(".") == folded(text).rstrip(".")), None)

    def _details(self, operation: ops.StatePrinciple) -> Details:
        directory = operation.directory.strip("/ ").removeprefix("./")
        return Details(
            because=_phrase(operation.because, LONGEST),
            when=_phrase(operation.when),
            keywords=_listed(operation.keywords),
            moments=tuple(operation.moments),
            files=_listed(operation.files),
            guard=_guard(operation.guard),
            is_harmless=operation.harmless,
            is_global=operation.everywhere and not self._is_isolated,
            directory=None if directory in ("", ".") or ".." in directory.split("/") else _phrase(directory),
        )

    def _refuse_outside_scope(self, target: _Target) -> None:
        """Refuse a principle whose scope was fixed by the person or a file, and does not include this project."""
        principle = self._store.cached(PrincipleCache).all.get(target.id)
        state = self._store.cached(PrincipleUpdater).states.get(target.id)
        if principle and state and state.has_fixed_scope and not principle.covers(self._task.project_id):
            raise OperationRefused("The person keeps that principle to another project. Add it anew for this one.")

    def _support(self, target: _Target, operation: ops.SupportPrinciple | ops.StatePrinciple) -> Teaching:
        self._refuse_outside_scope(target)
        quotes = self._quote_checker.typed(operation.evidence)
        common = self._common("support", target.id, quotes[-1].words, quotes)
        return Teaching(**common, action="support", principle=target.id, strength=operation.strength)

    def _merge(self, operation: ops.MergePrinciples) -> Merge:
        absorbed, kept = self._principle(operation.id), self._principle(operation.into)
        model_evidence, other = self._model_evidence(absorbed), self._model_evidence(kept)
        if absorbed.id == kept.id or model_evidence.withdrawn or other.withdrawn:
            raise OperationRefused("A merge needs two different principles, neither of which has ended.")
        if self._is_owned_by_person(absorbed) or not model_evidence.text:
            raise OperationRefused(
                "Only a principle that a model read, and the person has not judged, can be merged away."
            )
        self._refuse_outside_scope(kept)
        quotes = [event.quote for event in model_evidence.supports]
        common = self._common("merge", kept.id, absorbed.text, quotes)
        common["project_id"] = absorbed.project_id
        return Merge(**common, principle=absorbed.id, into=kept.id, strength=model_evidence.strength)

    def _model_evidence(self, principle: _Target) -> ModelEvidence:
        """Return the evidence for a principle, from its stored findings and those accepted so far in this answer."""
        new = (finding for finding in self.checked.findings if principle.id in finding.targets)
        return ModelEvidence.of(principle.id, [*self._store.cached(Findings).about(principle.id), *new])

    def _retire(self, operation: ops.Retire) -> Retirement:
        target, quotes = self._named(operation.id), self._quote_checker.typed(operation.evidence)
        if target.project_id not in (None, self._task.project_id) and not self._covers_here(target):
            raise OperationRefused("That item belongs to another project.")
        if target.kind != "principle" and quotes[-1].at < target.at:
            raise OperationRefused("The quote is older than the item that it would end.")
        return Retirement(**self._common("retire", target.id, quotes[-1].words, quotes), target=target.id)

    def _covers_here(self, target: _Target) -> bool:
        principle = self._store.cached(PrincipleCache).all.get(target.id)
        return bool(principle and principle.covers(self._task.project_id))

    def _corrections(self, operation: ops.MarkCorrection) -> Iterator[Correction]:
        for quote in self._quote_checker.in_prompts(operation.evidence):
            common = self._common("correction", quote.episode, quote.words, [quote])
            yield Correction(**common, category=operation.category)

    def _knowledge(self, operation: ops.RecordKnowledge | ops.RecordLesson) -> Knowledge:
        text, quotes = _sentence(operation.text), self._quote_checker.anywhere(operation.evidence)
        from_person = [quote for quote in quotes if self._quote_checker.is_from_person(quote)]
        if operation.op == "decision" and not from_person and not any(map(self._quote_checker.is_in_plan, quotes)):
            raise OperationRefused("A decision needs the person's own words, or a plan that they approved.")
        if all(map(self._quote_checker.is_pasted, quotes)):
            raise OperationRefused("It rests on pasted text alone.")
        if operation.op != "lesson" and not from_person:
            self._quote_checker.refuse_if_pasted(text)
        # The first source dates the item. For a decision or fact, that is the person's earliest quote if there is one.
        first = from_person[0] if from_person and operation.op != "lesson" else quotes[-1]
        quotes = [first, *(quote for quote in quotes if quote is not first)]
        key = make_id(operation.op, first.episode, text)
        if isinstance(operation, ops.RecordLesson):
            subject, value, alternative, reason = operation.symptom, operation.fix, "", operation.cause
        else:
            subject, value = operation.subject, operation.value
            alternative, reason = operation.instead_of, operation.because
        finding = Knowledge(
            **self._common(operation.op, key, text, quotes, first.at),
            action=operation.op,
            item=key,
            subject=_phrase(subject),
            object=_phrase(value),
            alternative=_phrase(alternative),
            reason=_phrase(reason, LONGEST),
            keywords=_listed(operation.keywords),
            replaces=self._replaced(operation, first, is_from_person=bool(from_person)),
        )
        label = operation.id if isinstance(operation, ops.RecordKnowledge) else ""
        self._remember(label, _Target(key, operation.op, text, first.at, self._task.project_id))
        return finding

    def _replaced(
        self, operation: ops.RecordKnowledge | ops.RecordLesson, said: Quote, *, is_from_person: bool
    ) -> str | None:
        """Return the id of the item that this operation replaces, if it names one."""
        if not operation.replaces:
            return None
        old = self._named(operation.replaces)
        if old.kind == "principle" or old.project_id != self._task.project_id:
            raise OperationRefused(
                "Only a decision, fact or lesson of this project can be replaced. A principle is retired."
            )
        if said.at < old.at:
            raise OperationRefused("The quote is older than the item that it would replace.")
        if not is_from_person and old.kind != "lesson":
            raise OperationRefused("Only the person's own words can replace a decision or a fact.")
        return old.id

    def _summary(self, operation: ops.SumUp) -> Summary:
        quote = self._quote_checker.anywhere(operation.evidence)[0]
        shown = [one for one in self._task.messages.values() if one.session == quote.session]
        if not quote.session or self._task.kind == "turn":
            raise OperationRefused("A session is summed up when the history is read.")
        text = _sentence(operation.text, LONGEST_SUMMARY)
        common = self._common("summary", quote.session, text, [quote], max(one.at for one in shown))
        return Summary(**common, session=quote.session, covers=tuple(one.id for one in shown))

    def _file_rule(self, operation: ops.StatePrinciple) -> FileRule:
        text, (passage, words) = _sentence(operation.text), self._quote_checker.in_file(operation.evidence)
        common = self._common("rule", passage.file, text, [], passage.at)
        return FileRule(**common, file=passage.file, words=words, details=self._details(operation))


def _target(item: Item) -> _Target:
    return _Target(item.id, item.kind, item.text, item.at, item.project_id)


def _sentence(text: str, longest: int = LONGEST) -> str:
    """Return the text redacted and on one line. Refuse it if it is empty or too long."""
    text = redact(" ".join(text.split()))
    if not 0 < len(text) <= longest:
        raise OperationRefused(f"Its text must have 1 to {longest} characters.")
    return text


def _phrase(text: str, longest: int = LONGEST_NAME) -> str:
    """Return the text redacted, on one line, and cut to `longest` characters."""
    return redact(" ".join(text.split()))[:longest]


def _listed(phrases: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(_phrase, phrases[:MOST_LISTED]))


def _guard(source: str) -> str:
    """Return a drafted guard as normalised YAML, or "" if it is invalid. The principle is accepted either way."""
    try:
        return read_form(redact(source)).to_yaml() if source.strip() else ""
    except SoulgraphError:
        return ""
