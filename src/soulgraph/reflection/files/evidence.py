"""Decides which files a memory is about, from its words and from what was edited when it was said."""

import re
from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from soulgraph.core.items import CorrectionSignal, Decision, Episode, Item
from soulgraph.graph.files import Evidence
from soulgraph.reflection.files.paths import Checkouts
from soulgraph.text import code_names
from soulgraph.text.terms import FILLER, ROUTINE, term_set, terms

FEW = 3  # files. What is spread over more is about none of them
_PROSE = re.compile(r"(?i)\.(?:md|mdx|rst|txt)$")
# tests/cart.py, cart_test.go, cart.spec.ts, ShopTests/Cart.swift
_TEST = re.compile(r"(?:^|[/._-])(?:tests?|specs?|e2e)[/._-]|[a-z]Tests?[/.]")


class FileEdit(NamedTuple):
    at: float
    path: str
    text: str  # the start of what was replaced, and of what was written


@dataclass(frozen=True)
class SessionWork:
    """What one session did to one project's files."""

    checkouts: Checkouts
    prompt_times: Sequence[float]
    edits: Sequence[FileEdit]
    touched: Collection[str]  # the paths that it read or edited
    # The paths with this file name that any session had touched by this time. It is slow.
    known_at: Callable[[str, float], Collection[str]]

    def exchange_at(self, at: float) -> int:
        return bisect_right(self.prompt_times, at)


def files_of(memory: Item, sources: Sequence[Episode], work: SessionWork) -> dict[str, Evidence]:
    """Return the paths that a memory is about, each with the best evidence for it."""
    named = {path for name in code_names.paths(memory.text) if (path := _resolved(name, memory.at, work))}
    if named:
        return dict.fromkeys(named if len(named) <= FEW else (), "name")
    exchanges = _exchanges(memory, sources, work)
    edits = [edit for edit in work.edits if work.exchange_at(edit.at) in exchanges]
    names = set(code_names.identifiers(memory.text))
    if holders := _main_files(edit.path for edit in edits if not names.isdisjoint(code_names.identifiers(edit.text))):
        return dict.fromkeys(holders if len(holders) <= FEW else (), "identifier")
    if len(edited := _main_files(edit.path for edit in edits)) > FEW:
        return {}
    if isinstance(memory, CorrectionSignal):  # many are about the way of working, and not about what was written
        said = term_set(memory.text) - FILLER - ROUTINE
        edited &= {edit.path for edit in edits if not said.isdisjoint(terms(f"{edit.path} {edit.text}"))}
    return dict.fromkeys(edited, "edits")


def _resolved(name: str, at: float, work: SessionWork) -> str | None:
    """Return the one file that a name in a text stands for. The session's own files come before the project's."""
    if name.startswith(("/", "~", "..")):
        return work.checkouts.inside(name)

    def among(paths: Collection[str]) -> list[str]:
        return [name] if "/" in name and name in paths else [one for one in paths if f"/{one}".endswith(f"/{name}")]

    folder, _, file_name = name.rpartition("/")
    if found := among(work.touched) or among(work.known_at(file_name, at)):
        return found[0] if len(found) == 1 else None
    # No session has touched it. Only a name with a folder and a suffix is surely a path: "and/or" and "a.b" are not.
    return name if folder and "." not in folder[1:] and "." in file_name else None


def _exchanges(memory: Item, sources: Sequence[Episode], work: SessionWork) -> set[int]:
    """Return the numbers of the exchanges that carried the memory out or, for a correction, that it corrects."""
    if isinstance(memory, CorrectionSignal):
        return {work.exchange_at(memory.at) - 1}
    times = [one.at for one in sources if one.session == memory.session]
    if isinstance(memory, Decision):  # a proposal of the agent's ends the work on something else
        chosen_at = min((one.at for one in sources if one.role == "user"), default=0)
        times = [at for at in times if at >= chosen_at]
    return set(map(work.exchange_at, times or [memory.at]))


def _main_files(paths: Iterable[str]) -> set[str]:
    """Leave out documents, and tests unless there is nothing else. They change with any work."""
    code = {path for path in paths if not _PROSE.search(path)}
    return {path for path in code if not _TEST.search(path)} or code
