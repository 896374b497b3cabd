"""Infers preferences from the person's changes to the agent's code: quotes, naming, comments, libraries, reverts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import PurePosixPath

from soulgraph.core.ids import make_id
from soulgraph.core.items import EditSignal, Episode, RecordSignal, Signal
from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.signal import signal_fields

# The start of a comment line, such as "# note" or "// note", but not "#include" or "#!/bin/sh".
_COMMENT = re.compile(r"\s*(?:#(?![!\[]|include|define|if|endif)|//|/\*|\* |-- )")
# An import, with the library in one of the groups: import x from "lodash", require("fs"), from os import path.
_IMPORT = re.compile(
    r"""^\s*(?:import\s+(?:[^'"]*\sfrom\s+)?['"]([@\w][^'"]*)['"]|.*\brequire\(['"]([@\w][^'"]*)['"]|from\s+(\w+)[\w.]*\s+import|import\s+(\w+))"""
)
# An identifier of several words, such as user_name or userName.
_NAME = re.compile(r"\b[a-z][a-z0-9]*(?:(?:_[a-z0-9]+)+|(?:[A-Z][a-z0-9]+)+)\b")
# A git command that discards changes, such as `git restore app.py` or `git reset --hard`.
_DISCARDS = re.compile(r"\bgit\s+(?:restore\b(?!.*--staged)|checkout\s+(?:HEAD\s+)?(?:--|\.)|reset\s+--hard|revert\b)")
_PROSE_FILES = ("", ".md", ".txt", ".rst", ".json", ".lock")
_VERBS = {"revert": "reverted", "rework": "reworked"}
_MAYBE_CLIPPED = 590  # characters; a stored edit of this length may have been clipped
_SAME_USE = 0.8  # the similarity above which a line is taken to be the same call with another library


@dataclass(frozen=True, slots=True)
class Rework:
    """One kind of change that the person made to code that the agent wrote."""

    change: str  # quotes, naming, comments, library, indentation, revert or rework
    lesson: str = ""  # the instruction that it implies, if any, such as "Use single quotes in .js files"


def compare(path: str, written: str, now: str, *, replaced: str = "", is_whole: bool) -> list[Rework]:
    """Return the ways in which the person changed `written`, the text that the agent wrote in place of `replaced`.

    `now` is the current text: the whole file if `is_whole`, and otherwise a part of it.
    """
    agent_lines = [line for line in written.removesuffix("…").split("\n") if line.strip()]
    if written.endswith("…") or len(written) >= _MAYBE_CLIPPED:
        agent_lines = agent_lines[:-1]  # only the start of a long edit is stored, so its last line may be incomplete
    person_lines = [line for line in now.split("\n") if line.strip()]
    present = set(person_lines)
    gone = [line for line in agent_lines if line not in present and line not in now]
    if not gone:
        return []
    if is_whole and len(replaced.strip()) > 10 and replaced.removesuffix("…") in now and replaced not in written:
        return [Rework("revert")]
    suffix = PurePosixPath(path).suffix
    found = [] if suffix in _PROSE_FILES else list(_preferences(agent_lines, gone, person_lines, f"in {suffix} files"))
    if not found and is_whole:
        return [Rework("rework")]
    return found


def _preferences(agent_lines: list[str], gone: list[str], person_lines: list[str], where: str) -> Iterator[Rework]:
    """Yield the preferences that a change shows. `gone` holds the agent's lines that the person's text lacks."""
    added = [line for line in person_lines if line not in agent_lines]
    bare = {line.strip().rstrip(";") for line in added}
    for old, new, name in (('"', "'", "single"), ("'", '"', "double")):
        if any(old in line and line.strip().rstrip(";").replace(old, new) in bare for line in gone):
            yield Rework("quotes", f"Use {name} quotes {where}")
    if indents := _new_indents(gone, added):
        yield Rework("indentation", f"Indent with {'tabs' if '\t' in indents else 'spaces'} {where}")
    if styles := _new_naming_styles(gone, person_lines):
        yield Rework("naming", f"Use {min(styles)} names {where}")
    if _removes_a_comment(agent_lines, person_lines):
        yield Rework("comments", f"Write fewer comments {where}")
    dropped, introduced = _imports(gone) - _imports(person_lines), _imports(added) - _imports(agent_lines)
    if len(dropped) == 1 and introduced:
        (library,) = dropped
        line = next(line for line in gone if library in _imports([line]))
        likeliest = max(sorted(introduced), key=lambda name: _replacement_score(name, library, agent_lines, added))
        if (
            len(introduced) == 1
            or _replacement_score(likeliest, library, agent_lines, added) > _SAME_USE
            or line.replace(library, likeliest) in added
        ):
            yield Rework("library", f"Use {likeliest} instead of {library}")


def _new_indents(gone: list[str], added: list[str]) -> set[str]:
    """Return the new indent characters of the lines that went from spaces to tabs, or from tabs to spaces."""
    indents = {line.strip(): line[0] for line in added if line[0] in " \t"}
    indented = [line for line in gone if line[0] in " \t" and line.strip() in indents]
    return {indents[line.strip()] for line in indented if indents[line.strip()] != line[0]}


def _new_naming_styles(gone: list[str], person_lines: list[str]) -> set[str]:
    """Return the styles into which identifiers were respelt, such as snake_case if userName became user_name."""
    kept = set(_NAME.findall("\n".join(person_lines)))
    spelt = {name.replace("_", "").lower(): name for name in kept}
    renamed = [spelt.get(name.replace("_", "").lower()) for name in set(_NAME.findall("\n".join(gone))) - kept]
    return {"snake_case" if "_" in name else "camelCase" for name in renamed if name}


def _removes_a_comment(agent_lines: list[str], person_lines: list[str]) -> bool:
    """Whether two lines of code that had a comment between them have become neighbours.

    So a comment that was reworded, or removed along with the code around it, does not count.
    """
    # The empty line stands for the start of the text.
    neighbours = set(pairwise(["", *(line.strip() for line in person_lines)]))
    previous_code, follows_comment = "", False
    for line in agent_lines:
        if _COMMENT.match(line):
            follows_comment = True
        elif follows_comment and (previous_code, line.strip()) in neighbours:
            return True
        else:
            previous_code, follows_comment = line.strip(), False
    return False


def _replacement_score(new: str, old: str, agent_lines: list[str], added: list[str]) -> float:
    """Score from 0 to 1 how closely an added line matches one of the agent's, with library `new` in place of `old`."""
    uses = [line.replace(old, new) for line in agent_lines if old in line and not _IMPORT.match(line)]
    return max((SequenceMatcher(None, a, b).ratio() for a in uses[:5] for b in added[:200] if new in b), default=0)


def _imports(lines: list[str]) -> set[str]:
    return {next(filter(None, match.groups())) for line in lines if (match := _IMPORT.match(line))}


def in_transcript(exchange: PromptInContext) -> Iterator[tuple[str, Rework]]:
    """Yield the person's changes since the previous prompt that the transcript shows, each as (path, rework)."""
    last: dict[str, Action] = {}  # by path: the agent's latest edit
    for action in exchange.actions:
        if action.at >= exchange.end:
            return
        if action.tool == "UserShell" and exchange.start <= action.at < exchange.episode.at:
            if last and _DISCARDS.search(action.command or ""):
                named = [path for path in last if PurePosixPath(path).name in (action.command or "")]
                yield (named or list(last))[-1], Rework("revert")
        elif action.path and action.outcome not in ("failed", "rejected", "denied"):
            before = last.get(action.path)
            # The client reports a changed file, or the agent's next edit quotes it as the person left it.
            now = action.new if action.tool == "UserEdit" else action.old
            if before and before.new and now and before.at < exchange.episode.at <= action.at + 1:
                yield from ((action.path, one) for one in compare(action.path, before.new, now, is_whole=False))
            if action.tool in EDITING_TOOLS:
                last[action.path] = action


def signals_of(episode: Episode, path: str, rework: Rework, *, seen_in: str) -> list[Signal]:
    """Return the signals for a rework: an edit, and also a demand if the rework implies an instruction.

    The same change gets the same ids whether it was seen in the file or in the transcript.
    """
    name = PurePosixPath(path).name
    if rework.lesson:
        text = f"Your edit to {name}: {rework.lesson}"
    else:
        text = f"You {_VERBS[rework.change]} the agent's change to {name}"
    found: list[Signal] = [
        EditSignal(**signal_fields(episode, "edit", text=text), change=rework.change, path=path, seen_in=seen_in)
    ]
    if rework.lesson:
        demand = Demand(text=rework.lesson, form="manner", correction=0.6, lasting=0.2, edit=True, seen_in=seen_in)
        found.append(RecordSignal(**signal_fields(episode, "demand", text=rework.lesson), record=demand.record()))
    key = (episode.session or "", path, rework.change, rework.lesson)
    return [replace(signal, id=make_id("signal", signal.type, *key)) for signal in found]
