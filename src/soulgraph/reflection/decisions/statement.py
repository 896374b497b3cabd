"""One choice as it was stated, and the pieces of reading that every language shares."""

import re
from dataclasses import dataclass
from typing import Literal

from soulgraph.text.clipping import clip as clip  # MOVED
from soulgraph.text.clipping import ends, one_line

READ = 2000  # characters of a message; a choice stated later than that is usually in pasted material
LONGEST = 400  # characters of a sentence; the time that patterns take grows much faster than its length

_QUOTED_LINE = re.compile(r"^ {0,3}>.*$", re.MULTILINE)
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_END = re.compile(r"(?<=[.!?])(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\b\d\.)\s+|(?<=[。！？])|\n+")
_MARKUP = re.compile(r"\*\*|__(?=\s|$)|^\s*(?:[-*•]|#{1,6})\s+|\\$")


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


def plain(text: str) -> str:
    return one_line(_MARKUP.sub("", text).replace("’", "'"))


def prose(text: str) -> str:
    """The text without code blocks and quoted lines."""
    return _QUOTED_LINE.sub("", _FENCE.sub("\n", text))


def sentences(text: str) -> list[str]:
    """One that runs on loses its middle, which keeps both its opening and its question mark."""
    found = filter(None, map(plain, _END.split(prose(text))))
    return [ends(one, LONGEST - 22, 20, "… ") for one in found]


def is_question(sentence: str) -> bool:
    return sentence.rstrip(" !)\"'").endswith(("?", "？"))
