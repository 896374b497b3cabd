"""The record of each answer that was applied. It holds ids and digests, and nobody's words."""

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
    refused: int = 0  # operations
    episodes: tuple[str, ...] = ()  # that it marked as read
    lines: dict[str, tuple[str, ...]] = {}  # by rule file, a digest of each line that it read
    compared: tuple[str, ...] = ()  # principles


class Readings(Cached):
    """Every reading, in memory. Whoever changes them holds `store.reflecting`."""

    def __init__(self, store: Store) -> None:
        self._store = store
        stored = only(RecordSignal, signals.select(store.graph, ["reading"]))
        self.by_id = {one.id: Reading(id=one.id, at=one.at, project_id=one.project_id, **one.record) for one in stored}

    def add(self, reading: Reading, findings: Sequence[Finding]) -> None:
        """In one write with its findings, so that a failure leaves both or neither."""
        data = reading.model_dump(mode="json", exclude={"id", "at", "project_id"}, exclude_defaults=True)
        item = RecordSignal(
            id=reading.id,
            type="reading",
            text="a reading",
            at=reading.at,
            project_id=reading.project_id,
            record=data,
        )
        self._store.cached(Findings).add(findings, beside=[item])
        self.by_id = self.by_id | {reading.id: reading}

    def remove(self, ids: Iterable[str]) -> None:
        gone = set(ids)
        self._store.remove(gone)
        self.by_id = {key: one for key, one in self.by_id.items() if key not in gone}

    def lines_read(self, file: str) -> set[str]:
        return {digest for one in self.by_id.values() for digest in one.lines.get(file, ())}
