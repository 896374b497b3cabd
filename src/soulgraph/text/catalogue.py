"""The catalogue of well-known tools: their spellings, their topics and their rivals. The data is in catalogue.toml."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from soulgraph.text.terms import is_unspaced, terms

LAYOUTS = ("repository layout", "architecture")  # their choices are also places: "move the monorepo to Nx"
_WORD = re.compile(r"[a-z0-9]+(?:\.[a-z0-9]+)*(?:\+\+|#)?")  # "node.js", "c++"


@dataclass(frozen=True, slots=True)
class Tool:
    name: str
    topic: str


type _Phrases[T] = dict[str, list[tuple[list[str], T]]]  # by first word, longest first


def _phrases[T](entries: list[tuple[list[str], T]]) -> _Phrases[T]:
    table: _Phrases[T] = {}
    for words, value in sorted(entries, key=lambda entry: -len(entry[0])):
        table.setdefault(words[0], []).append((words, value))
    return table


def _entries(field: str) -> Iterator[tuple[str, str]]:
    """Each comma-separated entry of a field, with its topic."""
    for topic, fields in tomllib.loads((files(__package__) / "catalogue.toml").read_text("utf-8")).items():
        if field in fields:
            yield from ((topic, entry) for entry in fields[field].split(", "))


@cache
def _load() -> tuple[_Phrases[tuple[Tool, bool]], _Phrases[str]]:
    names = [(terms(words), topic) for topic, words in _entries("words")]
    spellings = []
    for topic, entry in _entries("tools"):
        written = entry.split("|")
        tool = Tool(written[0].lstrip("~"), topic)
        spellings += [(_WORD.findall(one.lower()), (tool, one.startswith("~"))) for one in written]
    return _phrases(spellings), _phrases(names)


def _scan[T](words: list[str], table: _Phrases[T]) -> Iterator[tuple[int, int, T]]:
    end = 0
    for start in [position for position, word in enumerate(words) if word in table]:
        if start >= end:
            for phrase, value in table[words[start]]:
                if words[start : start + len(phrase)] == phrase:
                    end = start + len(phrase)
                    yield start, end, value
                    break


def tools(text: str, *, expected: bool = False) -> list[Tool]:
    """The tools named, in order and with repeats.

    Where a choice is `expected`, a name that is also an ordinary word counts if little else is there.
    """
    words = _WORD.findall(text.lower())
    return [
        tool
        for start, end, (tool, ordinary) in _scan(words, _load()[0])
        if not ordinary or (expected and len(words) - (end - start) <= 2 and start <= 1)
    ]


@cache
def rivals(topic: str | None = None) -> list[list[str]]:
    """The sets of names of which a rule picks one, such as `["pytest", "unittest"]`, for one topic or for all."""
    return [names.split() for found, names in _entries("rivals") if topic in (None, found)]


def topics(text: str) -> tuple[list[str], list[str]]:
    """The topics that a phrase names, and its other terms."""
    words = terms(text)
    hits = list(_scan(words, _load()[1]))
    used = {position for start, end, _ in hits for position in range(start, end)}
    # A pair of characters that straddles the edge of a topic's name is no word of its own.
    used |= {p for start, end, _ in hits for p in (start - 1, end) if is_unspaced(words[start])}
    return [topic for _, _, topic in hits], [word for position, word in enumerate(words) if position not in used]
