"""What an import did."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from soulgraph.core.encoding import encodable
from soulgraph.protocol.results.store import ImportResult

_WARNINGS = 20


@dataclass
class ImportReport:
    episodes: int = 0  # newly added
    actions: int = 0
    files: int = 0  # in a known format
    unchanged: int = 0  # of those, the ones with nothing new since they were last read
    skipped: int = 0  # found in a folder, and in no known format
    broken_lines: int = 0
    unknown_records: Counter[str] = field(default_factory=Counter)  # skipped, by format and type
    withheld: int = 0  # messages of an excluded project, or said during a pause
    formats: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)  # the first few only
    errors: list[str] = field(default_factory=list)

    def warn(self, where: Path | str, problem: object) -> None:
        if len(self.warnings) < _WARNINGS:
            self.warnings.append(encodable(f"{where}: {problem}"))

    def fail(self, path: Path, problem: object) -> None:
        self.errors.append(encodable(f"Cannot import {path}: {problem}"))

    def to_json(self) -> ImportResult:
        return cast(
            ImportResult, vars(self) | {"formats": dict(self.formats), "unknown_records": dict(self.unknown_records)}
        )
