"""Changes to files, whether an editing tool or a shell command makes them."""

import functools
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from pathspec import GitIgnoreSpec

from soulgraph.agents.common import patches
from soulgraph.core.events import Edit
from soulgraph.core.guard_form import compile_text_pattern
from soulgraph.graph.nodes import storable
from soulgraph.guards.commands import invocation
from soulgraph.guards.shell import Command, resolve

# Redirecting the output of these programs counts as an edit. Any other program is assumed to be a code generator,
# which is how generated files are meant to change.
_WRITES_BY_HAND = frozenset({"echo", "printf", "cat", "sed", "awk", ":"})
# A one-line string literal, such as "a \" b" or 'c'.
_STRINGS = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_HASH_LANGUAGES = frozenset({".py", ".pyi", ".rb", ".sh", ".bash", ".zsh", ".pl", ".r", ".ex", ".exs", ".yml", ".yaml"})
# Strings and comments in the languages above, such as """doc""" or # note.
_NOT_CODE_HASH = re.compile(rf'"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)|{_STRINGS}|#.*')
# The same in all other languages, such as /* note */, // note or `template`. The last alternative is a line inside a
# block comment (" * note"), since an edit may start in the middle of one.
_NOT_CODE_SLASH = re.compile(rf"/\*[\s\S]*?(?:\*/|\Z)|//.*|{_STRINGS}|`(?:\\.|[^`\\])*`|^[ \t]*\* .*", re.MULTILINE)


def edits_by(command: Command) -> Iterator[Edit]:
    """Yield the edits that a shell command makes, each with the written text if the command line shows it."""
    if command.program in patches.PROGRAMS:
        for edit in patches.edits_in(command.stdin or "\n".join(command.words[1:])):
            if path := full_path(command.cwd, edit.path):
                yield replace(edit, path=path)
    parsed = invocation(command.words)
    targets = list(command.outputs) if command.program in _WRITES_BY_HAND else []
    if command.program == "tee" or (command.program == "rm" and "-r" not in parsed.options):
        targets += parsed.operands
    elif command.program in ("sed", "perl") and "-i" in parsed.options:
        operands = [word for word in parsed.operands if word]  # drops the empty suffix of `sed -i ''`
        script_count = max(1, command.words.count("-e"))
        targets += operands[script_count:]
    elif command.program in ("cp", "mv") and len(parsed.operands) > 1:
        *sources, target = parsed.operands
        targets += [target + posixpath.basename(source) for source in sources] if target.endswith("/") else [target]
    for target in targets:
        if (path := resolve(command.cwd, target)) and not path.startswith("/dev/"):
            yield Edit(path, command.printed or "")


def full_path(cwd: str | None, name: str) -> str | None:
    """Return the absolute path of a file that a tool or a patch names. In `$id.tsx`, the `$` starts no variable."""
    if "$" in name and (cwd or name.startswith("/")):
        return posixpath.normpath(posixpath.join(cwd or "", name))
    return resolve(cwd, name)


def covers(patterns: tuple[str, ...], path: str) -> bool:
    """Whether .gitignore-style patterns match a path that is relative to the project's root."""
    return bool(patterns) and _spec(patterns).match_file(storable(path))


@functools.lru_cache(maxsize=1024)
def _spec(patterns: tuple[str, ...]) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines(patterns)


def added_line(pattern: str, path: str, old: str, new: str, code_only: bool) -> str | None:
    """Return a line of `new` that matches the pattern, but only if `new` has more matches than `old`."""
    compiled = compile_text_pattern(pattern)
    old, new = storable(old), storable(new)
    if not compiled.search(new):
        return None
    starts = [found.start() for found in compiled.finditer(_only_code(new, path) if code_only else new)]
    if len(starts) <= len(compiled.findall(_only_code(old, path) if code_only else old)):
        return None
    lines = [new[new.rfind("\n", 0, start) + 1 :].partition("\n")[0].strip() for start in starts[:100]]
    return next((line for line in lines if line not in old), lines[0])


@functools.lru_cache(maxsize=4)
def _only_code(text: str, path: str) -> str:
    """Return the text with comments and strings replaced by spaces, so that positions stay the same."""
    not_code = _NOT_CODE_HASH if posixpath.splitext(path)[1].lower() in _HASH_LANGUAGES else _NOT_CODE_SLASH
    return not_code.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)
