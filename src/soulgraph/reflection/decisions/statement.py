"""A statement: one choice, split into its parts."""

from dataclasses import dataclass
from typing import Literal

from soulgraph.text.clipping import ends
from soulgraph.text.sentences import plain, prose, sentences

READ = 2000  # characters of a message; a choice stated later than that is usually in pasted material
LONGEST = 400  # characters of a sentence; the time that patterns take grows much faster than its length


@dataclass(frozen=True, slots=True, kw_only=True)
class Statement:
    text: str  # as it is shown
    choice: str = ""
    subject: str = ""
    alternative: str = ""  # what was passed over, given up or replaced
    reason: str = ""
    # adopt takes the choice, keep stands by it, drop gives up the alternative and names nothing in its place.
    stance: Literal["adopt", "keep", "drop"] = "adopt"
    change: bool = False  # its wording says that something else held until now
    firm: bool = True  # false only for a stored guess that the person has kept


@dataclass(frozen=True, slots=True)
class DetectedStatement:
    statement: Statement
    how: str  # stated, picked, answered, documented or recorded
    cites_before: bool = False  # the agent's turn before is part of the evidence


def short_sentences(text: str) -> list[str]:
    """The sentences of a text's prose. One that runs on loses its middle, and so keeps its question mark."""
    return [ends(plain(sentence), LONGEST - 22, 20, "… ") for sentence in sentences(prose(text, 4 * READ, 0))]
