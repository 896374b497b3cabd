"""Decisions, facts and lessons: the items that hold for a time, and can replace one another."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from soulgraph.core.items.base import Item
from soulgraph.core.kinds import Group, Kind


@dataclass(frozen=True, slots=True, kw_only=True)
class Decision(Item):
    """A choice that was made in a project, with what it replaced and why."""

    stored_names: ClassVar[dict[str, str]] = {
        "heading_length": "heading",
        "named_as_replaced": "names",
        "fingerprint": "reading",
        "replaced_choices": "replaced",
    }

    kind: Kind = "decision"
    group: Group = "raw"

    # What was said. `reflection.decisions.statement.Statement` explains the first seven.
    choice: str = ""
    subject: str = ""
    alternative: str = ""
    reason: str = ""
    stance: Literal["adopt", "keep", "drop"] = "adopt"
    change: bool = False
    firm: bool = True
    topic: str | None = None  # the kind of tool that was chosen, such as "database"
    heading_length: int = 0  # of a heading such as "PostgreSQL (database): " at the start of the text

    # How it was found.
    how: str  # read (by a model), stated, picked, answered, documented or recorded. Data from 0.1.0 has other values
    confidence: float
    attested: bool = False  # recorded on purpose, or from an accepted decision record
    lapsed: bool = False  # from a decision record that calls itself superseded
    withdrawn_at: float | None = None  # when its section was removed from the document
    named_as_replaced: str | None = None  # the id of the decision that a model said it replaces
    fingerprint: str = ""  # changes if extracting it from its episode again gives a different result

    # Its place in the project's timeline.
    status: Literal["inferred", "confirmed"] = "inferred"
    confirmed_at: float | None = None
    replaces: tuple[str, ...] = ()  # ids of decisions
    replaced_choices: tuple[str, ...] = ()  # what those had chosen, in a few words each
    replaced_by: str | None = None
    conflicts: tuple[str, ...] = ()
    repeats: str | None = None  # the id of the decision that this one only says again

    @property
    def is_read(self) -> bool:
        """Whether a model found it."""
        return self.how == "read"


@dataclass(frozen=True, slots=True, kw_only=True)
class Fact(Item):
    """A fact or a lesson, which joins two entities."""

    group: Group = "raw"

    subject: str  # of a lesson: the symptom
    object: str  # of a lesson: the fix
    reason: str = ""  # of a lesson: the cause
    replaces: str | None = None
    replaced_by: str | None = None
