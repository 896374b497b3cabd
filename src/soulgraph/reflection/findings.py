"""Findings: what a model found in the conversations, after `reading.applier` has checked it.

Each is stored as a signal whose sources are the episodes it quotes, so it is exported and forgotten with them.
Principles, decisions, facts and lessons are derived from findings, so removing a finding undoes its effect. The field
names of these models are stored in the graph.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, TypedDict

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from soulgraph.core.items import Details, RecordSignal, only
from soulgraph.core.kinds import Kind
from soulgraph.graph import signals
from soulgraph.graph.items import Link
from soulgraph.reflection.reading.operations import Strength
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

# turn: the agent recorded it as it was said. agent: the agent read the history. backend: the model back end did.
type Route = Literal["turn", "agent", "backend"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Quote(_Stored):
    """Words that were found in an episode."""

    episode: str
    words: str
    at: float
    session: str | None = None
    project_id: str | None = None


class _Finding(_Stored):
    id: str
    reading: str  # the id of the reading, shared by all findings of one answer
    route: Route
    text: str
    at: float
    project_id: str | None = None
    quotes: tuple[Quote, ...] = ()

    @property
    def targets(self) -> tuple[str, ...]:
        """The ids of the items that this finding creates or changes."""
        return ()

    @property
    def wording(self) -> str:
        """The text that the model wrote, as opposed to what it quoted."""
        return self.text

    @property
    def sources(self) -> tuple[str, ...]:
        """The ids of the episodes that it rests on. Forgetting one of them removes the finding."""
        return tuple(dict.fromkeys(quote.episode for quote in self.quotes))


class Correction(_Finding):
    """The quoted prompt corrects the agent."""

    action: Literal["correction"] = "correction"
    category: str | None = None

    @property
    def targets(self) -> tuple[str, ...]:
        return self.sources


class Teaching(_Finding):
    """Evidence for a principle. With `details`, `text` is the principle's new sentence."""

    action: Literal["add", "support", "reword"]
    principle: str
    strength: Strength
    details: Details | None = None

    @property
    def wording(self) -> str:
        return f"{self.text} {self.details.because} {self.details.guard}" if self.details else self.text

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.principle,)


class Merge(_Finding):
    """One principle says the same as another, which takes over its quotes."""

    action: Literal["merge"] = "merge"
    principle: str
    into: str
    strength: Strength

    @property
    def targets(self) -> tuple[str, ...]:
        return self.principle, self.into


class Retirement(_Finding):
    """A principle, decision, fact or lesson no longer holds."""

    action: Literal["retire"] = "retire"
    target: str

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.target,)


class KnowledgeFields(TypedDict):
    id: str
    kind: Kind
    text: str
    at: float
    project_id: str | None
    session: str | None
    sources: tuple[str, ...]


class Knowledge(_Finding):
    """A decision, fact or lesson. It joins two entities: `subject` and `object`."""

    action: Literal["decision", "fact", "lesson"]
    item: str  # the id of the item that is derived from it
    subject: str  # of a lesson: the symptom
    object: str  # of a decision: what was chosen. Of a lesson: the fix
    alternative: str = ""
    reason: str = ""  # of a lesson: the cause
    keywords: tuple[str, ...] = ()  # of a fact or lesson: words that a prompt would hold when it is needed
    replaces: str | None = None

    @property
    def wording(self) -> str:
        return " ".join((self.text, self.subject, self.object, self.alternative, self.reason))

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.item,)

    def item_fields(self) -> KnowledgeFields:
        """Return the fields that the derived decision, fact or lesson copies from this finding."""
        return {
            "id": self.item,
            "kind": self.action,
            "text": self.text,
            "at": self.at,
            "project_id": self.project_id,
            "session": self.quotes[0].session,
            "sources": self.sources,
        }


class Summary(_Finding):
    """What happened in a session, or in the part of it that ends at `at`."""

    action: Literal["summary"] = "summary"
    session: str
    covers: tuple[str, ...]  # the episodes that the model was shown

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.session,)

    @property
    def sources(self) -> tuple[str, ...]:
        return self.covers


class FileRule(_Finding):
    """A rule in an instructions file. It holds for as long as the file has its `words`."""

    action: Literal["rule"] = "rule"
    file: str  # the id of the stored copy of the file
    words: str
    details: Details

    @property
    def targets(self) -> tuple[str, ...]:
        return (self.file,)


type Finding = Correction | Teaching | Merge | Retirement | Knowledge | Summary | FileRule
_FINDING_ADAPTER: TypeAdapter[Finding] = TypeAdapter(Annotated[Finding, Field(discriminator="action")])
_ITEM_FIELDS = {"id", "text", "at", "project_id"}  # stored as fields of the signal, and not in its `record`


def to_item(finding: Finding) -> RecordSignal:
    data: dict[str, Any] = finding.model_dump(mode="json", exclude=_ITEM_FIELDS, exclude_defaults=True)
    return RecordSignal(
        id=finding.id,
        type="finding",
        text=finding.text,
        at=finding.at,
        project_id=finding.project_id,
        sources=finding.sources,
        record={"action": finding.action, **data},
    )


def from_item(item: RecordSignal) -> Finding:
    return _FINDING_ADAPTER.validate_python({**item.record, **{name: getattr(item, name) for name in _ITEM_FIELDS}})


class Findings(Cached):
    """A cache of all findings. Writers must hold `store.reflecting`; readers need no lock."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._index(map(from_item, only(RecordSignal, signals.select(store.graph, ["finding"]))))

    def _index(self, findings: Iterable[Finding]) -> None:
        ordered = sorted(findings, key=lambda finding: (finding.at, finding.id))
        by_target = defaultdict(list)
        for finding in ordered:
            for target in finding.targets:
                by_target[target].append(finding)
        self.by_id = {finding.id: finding for finding in ordered}
        self._by_target = dict(by_target)

    def about(self, target: str) -> list[Finding]:
        """Return the findings that create or change this item, oldest first."""
        return self._by_target.get(target, [])

    def of_type[T: Finding](self, kind: type[T]) -> list[T]:
        """Return the findings of this class, oldest first."""
        return [finding for finding in self.by_id.values() if isinstance(finding, kind)]

    def summaries(self, project_id: str | None, session: str) -> list[Summary]:
        """Return a session's summaries, oldest first. A long session has one for each part."""
        return [one for one in self.about(session) if isinstance(one, Summary) and one.project_id == project_id]

    def add(self, findings: Sequence[Finding], other_signals: Sequence[RecordSignal] = ()) -> None:
        """Store the findings, and the `other_signals` in the same write."""
        links = [Link(finding.id, "SAID_IN", quote.episode) for finding in findings for quote in finding.quotes]
        written = self._store.put([*map(to_item, findings), *other_signals], links)
        stored = [from_item(item) for item in written if item.seq and item.type == "finding"]
        self._index((self.by_id | {finding.id: finding for finding in stored}).values())

    def remove(self, findings: Iterable[Finding]) -> None:
        if ids := {finding.id for finding in findings}:
            self._store.remove(ids)
            self._index(finding for finding in self.by_id.values() if finding.id not in ids)
