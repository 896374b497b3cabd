"""What the person's own changes to the agent's code say: quotes, naming, comments, a swapped library, a revert."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from soulgraph.core.ids import make_id
from soulgraph.core.items import EditSignal, Episode, RecordSignal, Signal
from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS
from soulgraph.reflection.signals.demands import Demand
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.signal import said_in

_COMMENT = re.compile(r"\s*(?:#(?![!\[]|include|define|if|endif)|//|/\*|\* |-- )")
_IMPORT = re.compile(
    r"""^\s*(?:import\s+(?:[^'"]*\sfrom\s+)?['"]([@\w][^'"]*)['"]|.*\brequire\(['"]([@\w][^'"]*)['"]|from\s+(\w+)[\w.]*\s+import|import\s+(\w+))"""
)
_NAME = re.compile(r"\b[a-z][a-z0-9]*(?:(?:_[a-z0-9]+)+|(?:[A-Z][a-z0-9]+)+)\b")
_DISCARDS = re.compile(r"\bgit\s+(?:restore\b(?!.*--staged)|checkout\s+(?:HEAD\s+)?(?:--|\.)|reset\s+--hard|revert\b)")
_PROSE_FILES = ("", ".md", ".txt", ".rst", ".json", ".lock")


@dataclass(frozen=True, slots=True)
class Rework:
    change: str  # quotes, naming, comments, library, indentation, revert or rework
    lesson: str = ""  # what it suggests, where it suggests anything


def compare(path: str, written: str, now: str, *, replaced: str = "", is_whole: bool) -> list[Rework]:
    """How the text that the agent wrote was changed. `now` is the whole file, or only a part of it."""
    ours = [line for line in written.removesuffix("…").split("\n") if line.strip()]
    if written.endswith("…") or len(written) >= 590:  # only the start of an edit is kept, so its last line may be cut
        ours = ours[:-1]
    theirs = [line for line in now.split("\n") if line.strip()]
    present = set(theirs)
    gone = [line for line in ours if line not in present and line not in now]
    if not gone:
        return []
    if is_whole and len(replaced.strip()) > 10 and replaced.removesuffix("…") in now and replaced not in written:
        return [Rework("revert")]
    suffix = PurePosixPath(path).suffix
    found = [] if suffix in _PROSE_FILES else list(_lessons(ours, gone, theirs, f"in {suffix} files"))
    return found or [Rework("rework")] * is_whole


def _lessons(ours: list[str], gone: list[str], theirs: list[str], where: str) -> Iterator[Rework]:
    added = [line for line in theirs if line not in ours]
    bare = {line.strip().rstrip(";") for line in added}
    for old, new, name in (('"', "'", "single"), ("'", '"', "double")):
        if any(old in line and line.strip().rstrip(";").replace(old, new) in bare for line in gone):
            yield Rework("quotes", f"Use {name} quotes {where}")
    indents = {line.strip(): line[0] for line in added if line[0] in " \t"}
    if moved := {
        indents[line.strip()] for line in gone if line[0] in " \t" and indents.get(line.strip(), line[0]) != line[0]
    }:
        yield Rework("indentation", f"Indent with {'tabs' if '\t' in moved else 'spaces'} {where}")
    kept = set(_NAME.findall("\n".join(theirs)))
    spelt = {name.replace("_", "").lower(): name for name in kept}
    renamed = [spelt.get(name.replace("_", "").lower()) for name in set(_NAME.findall("\n".join(gone))) - kept]
    if styles := {"snake_case" if "_" in name else "camelCase" for name in renamed if name}:
        yield Rework("naming", f"Use {min(styles)} names {where}")
    # A comment counts as taken out only where the code around it is still there, and no other comment took its place.
    pairs = {(a.strip(), b.strip()) for a, b in zip(["", *theirs], theirs, strict=False)}
    code = [(n, line.strip()) for n, line in [(-1, ""), *enumerate(ours)] if not _COMMENT.match(line)]
    if any(m - n > 1 and (a, b) in pairs for (n, a), (m, b) in zip(code, code[1:], strict=False)):
        yield Rework("comments", f"Write fewer comments {where}")
    dropped, brought = _imports(gone) - _imports(theirs), _imports(added) - _imports(ours)
    if len(dropped) == 1 and brought:
        (library,) = dropped
        line = next(line for line in gone if library in _imports([line]))
        likeliest = max(sorted(brought), key=lambda name: _takes_the_place(name, library, ours, added))
        if (
            len(brought) == 1
            or _takes_the_place(likeliest, library, ours, added) > 0.8
            or line.replace(library, likeliest) in added
        ):
            yield Rework("library", f"Use {likeliest} instead of {library}")


def _takes_the_place(new: str, old: str, ours: list[str], added: list[str]) -> float:
    uses = [line.replace(old, new) for line in ours if old in line and not _IMPORT.match(line)]
    return max((SequenceMatcher(None, a, b).ratio() for a in uses[:5] for b in added[:200] if new in b), default=0)


def _imports(lines: list[str]) -> set[str]:
    return {next(filter(None, match.groups())) for line in lines if (match := _IMPORT.match(line))}


def in_transcript(exchange: PromptInContext) -> Iterator[tuple[str, Rework]]:
    """Changes since the previous prompt that the transcript shows, each with its file."""
    last: dict[str, Action] = {}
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
    """The same change gets the same ids whether it was seen in the file or in the transcript."""
    name = PurePosixPath(path).name
    text = (
        f"Your edit to {name}: {rework.lesson}"
        if rework.lesson
        else f"You {_VERBS[rework.change]} the agent's change to {name}"
    )
    found: list[Signal] = [
        EditSignal(**said_in(episode, "edit", text=text), change=rework.change, path=path, seen_in=seen_in)
    ]
    if rework.lesson:
        demand = Demand(text=rework.lesson, form="manner", correction=0.6, lasting=0.2, edit=True, seen_in=seen_in)
        found.append(RecordSignal(**said_in(episode, "demand", text=rework.lesson), record=demand.record()))
    key = (episode.session or "", path, rework.change, rework.lesson)
    return [replace(signal, id=make_id("signal", signal.type, *key)) for signal in found]


_VERBS = {"revert": "reverted", "rework": "reworked"}
