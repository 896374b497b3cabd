"""Works out what fixed a failed command, from what its thread did until the command next succeeded."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from posixpath import basename

from soulgraph.core.messages import Action
from soulgraph.core.tools import EDITING_TOOLS, SHELL_TOOLS
from soulgraph.fixes import commands
from soulgraph.fixes.commands import Change, Line
from soulgraph.fixes.signature import DISTINCTIVE, SAME, file_names, likeness, signature, weight
from soulgraph.guards.edits import edits_by
from soulgraph.guards.exit_status import has_passed
from soulgraph.guards.shell import Command

NEARLY_IDENTICAL = 0.8  # the likeness of two errors
MOST_REMEDIES = 3  # with more commands and files than this, nothing shows which of them was the fix

# Files that set a project up, as opposed to its code: pyproject.toml, .nvmrc, Dockerfile, vite.config.ts
_SETTINGS_FILE = re.compile(
    r"\.[\w-]+|\.env.*|.*\.(?:toml|json|ya?ml|ini|cfg|conf|lock|mod|gradle|properties|xml)|[A-Z]\w*file|requirements.*"
    r"|(?:.*\.)?conf(?:ig|test)\..*"
)
# Forcing a way past a check is no fix to pass on: the person may have allowed it only that once.
_BYPASSES = frozenset({"--force", "--hard", "--insecure", "--no-verify"})
_UNSEEN_WORK = ("Agent", "Task", "mcp__")  # how the tools start that may edit files without a record of it


@dataclass(frozen=True)
class Fix:
    """What came between a failure and the success of the same command."""

    failure: Action
    success: Action
    gone_at: float  # when the command first ran without this error
    culprit: Command  # of the failure, the step that failed
    step: Command  # of the success, the step that did the same job
    change: Change
    ran: tuple[Command, ...]  # steps that changed something first
    edited: tuple[str, ...]  # paths
    written: str = ""  # the lines that were added, if there was just one edit

    @property
    def edits_code(self) -> bool:
        return not all(_SETTINGS_FILE.fullmatch(basename(path)) for path in self.edited)

    def applies_to(self, line: Line, error: str) -> bool:
        """Whether the fix could work for this failure. It cannot if it was for another file, or is in use already."""
        remedy = " ".join((*(word for step in self.ran for word in step.words), *self.edited))
        repaired = {name for name in file_names(self.failure.error or "") if name in remedy}
        if not repaired <= file_names(error):
            return False
        if self.ran and all(any(one.words == step.words for one in line.steps) for step in self.ran):
            return False
        return self.change.applies_to(line) and self._is_for_the_same(line, error)

    def _is_for_the_same(self, line: Line, error: str) -> bool:
        """Whether the same program failed. For any other, the error must be a distinctive one and nearly identical."""
        if not (culprit := line.culprit(error)):
            return False
        ours, theirs = signature(error), signature(self.failure.error or "")
        if likeness(ours, theirs) >= NEARLY_IDENTICAL:
            is_distinctive = weight(ours) >= DISTINCTIVE and not commands.only_looks(culprit)
            return is_distinctive or culprit.program == self.culprit.program
        return commands.job(culprit) == commands.job(self.culprit)


def find(failure: Action, later: Sequence[Action]) -> Fix | None:
    """Return the fix among the later actions of the failure's thread, or None if they show no real one."""
    failed, error = Line.of(failure.command, failure.cwd), failure.error or ""
    if not (culprit := failed.culprit(error)):
        return None
    ran: list[Command] = []
    edited: list[str] = []
    written = ""
    progress: Fix | None = None  # what had been done when the command first failed in another way
    for action in later:
        if action.tool.startswith(_UNSEEN_WORK):
            return None
        if action.tool in (*EDITING_TOOLS, "UserEdit") and action.path and action.outcome in ("ok", "unknown"):
            edited.append(action.path)
            written = _added_lines(action)
        if action.tool not in (*SHELL_TOOLS, "UserShell") or action.outcome not in ("ok", "failed"):
            continue
        line = Line.of(action.command, action.cwd)
        step = line.variant_of(culprit)
        if action.outcome == "ok":
            first = [one for one in line.working if not step or one.start < step.start]
            edited += [path for one in first for path in _written_by(one)]
            ran += [one for one in first if _may_repair(one, failed)]
        if not step:
            continue
        change = commands.change(failed, culprit, line, step, error)
        fix = Fix(failure, action, action.at, culprit, step, change, _unique(ran), tuple(dict.fromkeys(edited)))
        if len(edited) == 1:
            fix = replace(fix, written=written)
        if action.outcome == "ok" and has_passed(step):
            if progress:  # the rest was for the later error
                change &= progress.change
                edits = progress.edited if change else fix.edited
                fix = replace(fix, gone_at=progress.gone_at, change=change, ran=progress.ran, edited=edits)
            return fix if _is_real(fix) else None
        if likeness(signature(error), signature(action.error or "")) >= SAME:
            # The error is still there, so nothing until now has worked.
            ran, edited, written, progress = [], [], "", None
        elif action.outcome == "failed":
            progress = progress or fix
    return None


def _added_lines(edit: Action) -> str:
    old = set((edit.old or "").split("\n"))
    return " ".join(line for line in (edit.new or "").split("\n") if line not in old) if edit.tool == "Edit" else ""


def _written_by(step: Command) -> list[str]:
    """Return the files that a step edits, as `sed -i` does. Removing or copying one is told better by the command."""
    return [] if step.program in ("rm", "cp", "mv") else [edit.path for edit in edits_by(step)]


def _may_repair(step: Command, failed: Line) -> bool:
    """Whether a step changes something. Edits, filters, throwaway scripts and steps of the failed line do not count."""
    is_script = step.stdin is not None or any("\n" in word for word in step.words)
    is_repeated = any(commands.in_full(one) == commands.in_full(step) for one in failed.steps)
    is_filter = step.script[: step.start].rstrip().endswith(b" |")
    return not (is_script or is_filter or is_repeated or commands.is_routine(step) or _written_by(step))


def _unique(steps: Iterable[Command]) -> tuple[Command, ...]:
    return tuple({step.words: step for step in steps}.values())


def _is_real(fix: Fix) -> bool:
    """Whether something was done about the error. A retry is no fix, and neither is running something else."""
    words = fix.change.added.union(*(step.words for step in fix.ran))
    if words & _BYPASSES or "-f" in fix.change.added or len(fix.ran) + len(fix.edited) > MOST_REMEDIES:
        return False
    is_same = set(fix.culprit.words) <= set(fix.step.words) and not commands.only_looks(fix.culprit)
    return bool(fix.change or (is_same and (fix.ran or fix.edited)))
