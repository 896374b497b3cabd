"""Whether a guard stops a tool call, or sends the agent back when it finishes."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from soulgraph.core.events import Edit
from soulgraph.core.guard_form import Form, from_yaml
from soulgraph.guards.branches import EVERY_BRANCH, folder_of
from soulgraph.guards.commands import excused, matches
from soulgraph.guards.exit_status import has_passed
from soulgraph.guards.parsed_call import ParsedCall, Workspace
from soulgraph.guards.shell import Command
from soulgraph.protocol.results.guards import GuardJson
from soulgraph.text.guard_patterns import added_line, applies_to, covers, relative_to
from soulgraph.text.phrases import DONE

_MAX_QUOTED = 160  # characters of a command or line that a reason quotes
# The default for `files` in a `require` guard: an edit to prose does not call for another run of the command.
_NOT_PROSE = ("*", "!*.md", "!*.mdx", "!*.rst", "!*.txt", "!.claude/**", "!.git/**")

_HOW_TO_RUN = (
    "Run it in the foreground and let its exit status be the line's: with no `&`, `;` or `||` after it, and with "
    "`set -o pipefail;` before a pipe. A run in the background counts once its end has been announced"
)

# A report of work that does not say "done": "I renamed it", "all tests pass"
_REPORTS_WORK = re.compile(
    r"\b(resolved|added|updated|created|changed|removed|renamed|refactored"
    r"|replaced|applied|moved|wrote|rewrote|committed|pushed|ready|all set|in place|that's it"
    r"|works now|now \w+s|(tests?|checks?) pass\w*|summary of|here's (a summary|what (I |was )?(did|changed))"
    r"|listo|hecho|fertig|erledigt|terminé)\b|完了|已[经經更新加改]|改好|しました|[✅✓]",
    re.IGNORECASE,
)
# "not yet finished", "two tests still fail"
_NOT_DONE = re.compile(
    r"\b(not (yet )?(done|finished|complete|ready|fixed)|(couldn't|could not|can't|cannot|unable to) "
    r"(finish|complete|continue|proceed|fix|run|get)|still (fail|need|working|running)\w*|I'm (blocked|stuck)"
    r"|waiting (for|on)|before I (continue|go on|proceed)|so far)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Guard:
    """A guard that is ready to be checked: its form, the rule that it enforces and its scope."""

    id: str  # its principle's id
    rule: str
    form: Form
    project_id: str | None = None  # None for every project
    directory: str = ""  # from the project's root
    root: str | None = None  # the path of that root on the device that checks the guard

    def to_json(self) -> GuardJson:
        return {
            "id": self.id,
            "rule": self.rule,
            "form": self.form.to_yaml(),
            "project_id": self.project_id,
            "directory": self.directory,
            "root": self.root,
        }

    @staticmethod
    def from_json(sent: GuardJson) -> "Guard":
        form = from_yaml(sent["form"])
        return Guard(sent["id"], sent["rule"], form, sent["project_id"], sent["directory"], sent.get("root"))


def claims_done(message: str) -> bool:
    """Whether a turn's last message presents the work as done, rather than asking something or reporting trouble."""
    claims = DONE.search(message[:4000].lower()) or _REPORTS_WORK.search(message[:4000])
    return bool(claims) and not _NOT_DONE.search(message[:300] + "\n" + message[-600:])


def breach(guard: Guard, call: ParsedCall, earlier: Callable[[], Iterable[ParsedCall]] = tuple) -> str | None:
    """Describe how the call breaks the guard, or return None if it does not.

    `earlier` returns the session's calls before this one.
    """
    form = guard.form
    if form.command:
        for number, command in enumerate(call.commands):
            if (
                matches(command, form.command)
                and _is_in_scope(guard, call, command)
                and not excused(command, form.unless)
            ):
                if not form.branch:
                    return f"runs `{_shown(command)}`"
                if branch := _guarded_branch(call.branches[number], form.branch):
                    return f"runs `{_shown(command)}`, which affects {branch}"
    elif form.before:
        for number, command in enumerate(call.commands):
            if matches(command, form.before) and _is_in_scope(guard, call, command):
                preceding = ParsedCall(call.workspace, commands=call.commands[:number])
                if reason := unmet_requirement(guard, [*earlier(), preceding], command):
                    return f"runs `{_shown(command)}`, but {reason}"
    elif not form.require:
        for edit in call.edits:
            if (path := _guarded_path(guard, call.workspace, edit, form.path or form.files)) is None:
                continue
            if form.path:
                return f"changes {path}"
            old = call.workspace.read(edit.path) if edit.old is None else edit.old
            for pattern in form.text:
                if line := added_line(pattern, path, old, edit.new, form.code_only):
                    return f"adds `{line[:_MAX_QUOTED]}` to {path}"
    return None


def unmet_requirement(guard: Guard, calls: Sequence[ParsedCall], before: Command | None = None) -> str | None:
    """Describe which of the guard's required commands have not passed since the last edit, or return None.

    `before` is a command that is about to run. The last of `calls` then holds the commands that precede it in its line,
    which have not run yet either.
    """
    passed: dict[str, bool] = {}  # by pattern: the result of the latest run whose result is known
    unknown: dict[str, Command] = {}  # by pattern: the latest run whose result is not known
    backwards = ((call, event) for call in reversed(calls) for event in reversed(call.events))
    for call, event in backwards:
        missing = [pattern for pattern in guard.form.require if not passed.get(pattern)]
        if not missing:
            return None
        if isinstance(event, Command):
            for pattern in (one for one in missing if one not in passed and matches(event, (one,))):
                if call.passed is not None and has_passed(event, before if call is calls[-1] else None):
                    passed[pattern] = call.passed
                else:
                    unknown.setdefault(pattern, event)
        elif path := _guarded_path(guard, call.workspace, event, guard.form.files or _NOT_PROSE):
            listed = " and ".join(f"`{pattern}`" for pattern in missing)
            what = f"{listed} {'has' if len(missing) == 1 else 'have'} not passed since the last edit ({path})"
            run = next((unknown[pattern] for pattern in missing if pattern in unknown), None)
            return f"{what}. The result of `{_shown(run)}` is not known. {_HOW_TO_RUN}" if run else what
    return None


def _is_in_scope(guard: Guard, call: ParsedCall, command: Command) -> bool:
    """Whether the command runs inside the guard's project and directory."""
    folder = folder_of(command)
    if guard.project_id is None:
        return True
    inside = call.workspace.inside(folder) if folder else None
    return inside is not None and relative_to(guard.directory, inside) is not None


def _guarded_path(guard: Guard, workspace: Workspace, edit: Edit, patterns: tuple[str, ...]) -> str | None:
    """Return the edited file's path if the guard applies to that file, and otherwise None."""
    path = workspace.inside(edit.path)
    if path is None:
        # Outside the project only `path` patterns apply: all those of a global guard, and otherwise the absolute ones.
        named = tuple(p for p in guard.form.path if guard.project_id is None or p.startswith(("/", "~/")))
        spellings = [edit.path, edit.path.replace(f"{workspace.home}/", "~/", 1)]
        wanted = any(covers(named, spelling) and not covers(guard.form.unless, spelling) for spelling in spellings)
        return edit.path if wanted else None
    return path if applies_to(guard.form, guard.directory, patterns, path) else None


def _guarded_branch(affected: set[str], patterns: tuple[str, ...]) -> str | None:
    """Return the first affected branch that matches a pattern, as a reason should name it."""
    if EVERY_BRANCH in affected:
        return "every branch"
    return next((branch for branch in sorted(affected) if any(fnmatchcase(branch, p) for p in patterns)), None)


def _shown(command: Command) -> str:
    """Return the command in the short form that a reason quotes."""
    return " ".join(map(_shown_word, command.words))[:_MAX_QUOTED]


def _shown_word(word: str) -> str:
    if "\n" in word:
        return "…"
    return f'"{word}"' if " " in word else word
