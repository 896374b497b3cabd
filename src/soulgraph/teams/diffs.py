"""Reads the changed files out of a unified diff. For speed, a hunk stays one text until its lines are needed."""

import codecs
import re
from collections.abc import Iterator
from functools import cached_property

from soulgraph.core.errors import SoulgraphError

_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@")  # "@@ -1,5 +1,6 @@"
_AFTER_HUNK = re.compile(r"\n[^ +\-\\\n]")  # the start of a line that cannot be in a hunk
_NO_NEWLINE = re.compile(r"\n\\.*")  # "\ No newline at end of file"
_REMOVED, _ADDED = re.compile(r"\n-.*"), re.compile(r"\n\+.*")


class FileChange:
    """One file in a diff."""

    def __init__(self, old_path: str | None, new_path: str | None) -> None:
        self.old_path, self.new_path = old_path, new_path  # None for a file that is added, or deleted
        self.is_binary = False
        # For each hunk: the number of its first line in the new file, and its lines, each after a line break.
        self.hunks: list[tuple[int, str]] = []

    @property
    def paths(self) -> list[str]:
        """The paths whose content changes. A change of mode alone has none."""
        if self.old_path == self.new_path and not (self.hunks or self.is_binary):
            return []
        return list(dict.fromkeys(filter(None, [self.old_path, self.new_path])))

    @cached_property
    def old(self) -> str:
        """As much of the old file as the diff shows."""
        return self._side(_ADDED)

    @cached_property
    def new(self) -> str:
        """As much of the new file as the diff shows."""
        return self._side(_REMOVED)

    def _side(self, other_side: re.Pattern[str]) -> str:
        lines = other_side.sub("", "".join(lines for _, lines in self.hunks))
        return "\n".join([line[1:] for line in lines.split("\n")[1:]] + [""]).removeprefix("\ufeff")

    def new_lines(self) -> Iterator[tuple[int, bool]]:
        """Yield the number of each line of `new`, and whether it was added."""
        for first, lines in self.hunks:
            for number, line in enumerate(_REMOVED.sub("", lines).split("\n")[1:], first):
                yield number, line.startswith("+")

    @property
    def first_line(self) -> int:
        """The number of the first line that changed, or 1 if that is not known."""
        first, lines = self.hunks[0] if self.hunks else (1, "")
        changed = re.search(r"\n[+-]", lines)
        return max(1, first + lines.count("\n", 0, changed.start() if changed else 0))


def parse(diff: bytes) -> list[FileChange]:
    """Read a diff from git or from `diff -u`."""
    text = diff.decode(errors="replace").removeprefix("\ufeff")
    text = text.replace("\r\n", "\n") if "\r" in text else text
    changes: list[FileChange] = []
    in_git_header, line, end = False, "", -1
    while (start := end + 1) < len(text):
        end = found if (found := text.find("\n", start)) >= 0 else len(text)
        previous, line = line, text[start:end]
        if line.startswith(("diff --cc ", "diff --combined ")):
            raise SoulgraphError("This is the combined diff of a merge. Give one against a single parent.")
        if line.startswith("diff --git "):
            path = _path_in_header(line.removeprefix("diff --git "))
            changes.append(FileChange(path, path))
            in_git_header = True
        elif changes and (header := _HUNK.match(line)):
            end = _read_hunk(changes[-1], header, text, end)
            in_git_header = False
        elif in_git_header:
            _read_header_line(changes[-1], line)
        elif previous.startswith("--- ") and line.startswith("+++ "):
            changes.append(_without_git_header(_name(previous[4:]), _name(line[4:])))
    if not changes and text.strip():
        raise SoulgraphError("That is not a unified diff. Give the output of `git diff --no-color`.")
    return changes


def _read_hunk(change: FileChange, header: re.Match[str], text: str, start: int) -> int:
    """Add the hunk whose header ends at `start` to the change, and return where it ends."""
    after = _AFTER_HUNK.search(text, start)
    end = after.start() if after else len(text) - text.endswith("\n")
    if not text.startswith("\ndiff --git ", end):
        end = _counted_end(change, header, text, start, end)
    lines = text[start:end]
    change.hunks.append((int(header[2]), _NO_NEWLINE.sub("", lines) if "\\" in lines else lines))
    return end


def _counted_end(change: FileChange, header: re.Match[str], text: str, start: int, end: int) -> int:
    """Return a hunk's end by the counts in its header, since what follows may look like its lines: `--- a/next`."""
    shown = text.count("\n", start, end) - text.count("\n\\", start, end)
    extra_old = shown - text.count("\n+", start, end) - int(header[1] or 1)
    extra_new = shown - text.count("\n-", start, end) - int(header[3] or 1)
    while end > start and (extra_old > 0 or extra_new > 0):
        end = text.rindex("\n", start, end)
        extra_old -= not text.startswith(("\n+", "\n\\"), end)
        extra_new -= not text.startswith(("\n-", "\n\\"), end)
    if extra_old or extra_new:
        path = change.new_path or change.old_path
        raise SoulgraphError(f"The diff of {path!r} is cut short or damaged. Make it again.")
    return end


def _read_header_line(change: FileChange, line: str) -> None:
    if line.startswith("rename from "):
        change.old_path = _name(line.removeprefix("rename from "))
    elif line.startswith(("rename to ", "copy to ")):
        change.new_path = _name(line.partition(" to ")[2])
    elif line.startswith(("new file mode ", "copy from ")):
        change.old_path = None
    elif line.startswith("deleted file mode "):
        change.new_path = None
    elif line.startswith(("Binary files ", "GIT binary patch")):
        change.is_binary = True


def _without_git_header(old: str, new: str) -> FileChange:
    has_prefixes = old.startswith(("a/", "/dev/null")) and new.startswith(("b/", "/dev/null"))
    path = (old if new == "/dev/null" else new)[2 if has_prefixes else 0 :].removeprefix("./")
    return FileChange(path, None if new == "/dev/null" else path)


def _path_in_header(names: str) -> str:
    """Return the path in `a/x b/x` or `x x`. If the file is renamed, later lines give its paths."""
    middle = len(names) // 2
    old, new = _name(names[:middle]), _name(names[middle + 1 :])
    return new if old == new else new.partition("/")[2]


def _name(written: str) -> str:
    """Return a path without the time after it, and without the quotes and escapes that git adds to an unusual one."""
    name = written.partition("\t")[0]
    if len(name) > 1 and name[0] == name[-1] == '"':
        escaped = codecs.decode(name[1:-1].encode(), "unicode_escape", "replace")  # each byte becomes one character
        return escaped.encode("latin-1", "replace").decode(errors="replace")
    return name
