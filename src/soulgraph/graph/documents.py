"""What the store is told about a document, beside its sections."""

from dataclasses import dataclass

from soulgraph.graph.model import Place


@dataclass(frozen=True, slots=True)
class Version:
    """What a document holds now."""

    session: str
    place: Place | None
    at: float
    sections: tuple[str, ...]  # episode ids
