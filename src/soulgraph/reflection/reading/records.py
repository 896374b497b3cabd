"""The stored record of each model answer that was applied. It holds only ids and hashes, and no text."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel, ConfigDict

from soulgraph.core.items import RecordSignal, only
from soulgraph.graph import signals
from soulgraph.reflection.findings import Finding, Findings, Route
from soulgraph.reflection.reading.task import TaskKind
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store


class Reading(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str
    at: float
    project_id: str | None
    kind: TaskKind
    route: Route
    refused: int = 0  # the number of operations that were refused
    episodes: tuple[str, ...] = ()  # the ids of the episodes that it marked as read
    lines: dict[str, tuple[str, ...]] = {}  # by rule file, a digest of each line that it read
    compared: tuple[str, ...] = ()  # the ids of the principles that it compared


class Readings(Cached):
    """A cache of all readings. Writers must hold `store.reflecting`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        stored = only(RecordSignal, signals.select(store.graph, ["reading"]))
        self.by_id = {one.id: Reading(id=one.id, at=one.at, project_id=one.project_id, **one.record) for one in stored}

    def add(self, reading: Reading, findings: Sequence[Finding]) -> None:
        """Store a reading in one write with its findings, so that a failure leaves both or neither."""
        data = reading.model_dump(mode="json", exclude={"id", "at", "project_id"}, exclude_defaults=True)
        item = RecordSignal(
            id=reading.id,
            type="reading",
            text="a reading",
            at=reading.at,
            project_id=reading.project_id,
            record=data,
        )
        self._store.cached(Findings).add(findings, other_signals=[item])
        self.by_id = self.by_id | {reading.id: reading}

    def remove(self, ids: Iterable[str]) -> None:
        gone = set(ids)
        self._store.remove(gone)
        self.by_id = {key: one for key, one in self.by_id.items() if key not in gone}

    def lines_read(self, file: str) -> set[str]:
        """Return the digests of the lines of this rule file that a model has read."""
        return {digest for one in self.by_id.values() for digest in one.lines.get(file, ())}
