"""Matches a guard's patterns against a changed file, for a live tool call and for `soulgraph check` alike."""

import functools
import posixpath
import re

from soulgraph.core.encoding import storable
from soulgraph.core.guard_form import Form, Patterns, compile_path_patterns, compile_text_pattern

# A one-line string literal, such as "a \" b" or 'c'.
_STRINGS = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_HASH_LANGUAGES = frozenset({".py", ".pyi", ".rb", ".sh", ".bash", ".zsh", ".pl", ".r", ".ex", ".exs", ".yml", ".yaml"})
# Strings and comments in the languages above, such as """doc""" or # note.
_NOT_CODE_HASH = rf'"""[\s\S]*?(?:"""|\Z)|\'\'\'[\s\S]*?(?:\'\'\'|\Z)|{_STRINGS}|#.*'
# The same in all other languages, such as /* note */, // note or `template`. The last alternative is a line inside a
# block comment (" * note"), since an edit may start in the middle of one.
_NOT_CODE_SLASH = rf"(?m)/\*[\s\S]*?(?:\*/|\Z)|//.*|{_STRINGS}|`(?:\\.|[^`\\])*`|^[ \t]*\* .*"


def covers(patterns: Patterns, path: str) -> bool:
    """Whether .gitignore-style patterns match a path that is relative to the project's root."""
    return bool(patterns) and compile_path_patterns(patterns).match_file(storable(path))


def relative_to(directory: str, path: str) -> str | None:
    """Convert a path from the project's root to one from a guard's directory, or None if it is outside that."""
    if not directory:
        return path
    return path[len(directory) + 1 :] if f"{path}/".startswith(f"{directory}/") else None


def applies_to(form: Form, directory: str, patterns: Patterns, path: str) -> bool:
    """Whether a file of the project is in the guard's directory, matches `patterns` if any, and is not excepted."""
    if (relative := relative_to(directory, path)) is None:
        return False
    wanted = not patterns or covers(patterns, path) or covers(patterns, relative)
    return wanted and not covers(form.unless, path) and not covers(form.unless, relative)


def added_matches(pattern: str, path: str, old: str, new: str, code_only: bool) -> list[int]:
    """Return where each match of the pattern starts in `new`, but only if `new` has more matches than `old`."""
    compiled = compile_text_pattern(pattern)
    old, new = storable(old), storable(new)
    if not compiled.search(new):
        return []
    starts = [found.start() for found in compiled.finditer(_only_code(new, path) if code_only else new)]
    return starts if len(starts) > len(compiled.findall(_only_code(old, path) if code_only else old)) else []


def added_line(pattern: str, path: str, old: str, new: str, code_only: bool) -> str | None:
    """Return a line of `new` that matches the pattern, but only if `new` has more matches than `old`."""
    if not (starts := added_matches(pattern, path, old, new, code_only)):
        return None
    old, new = storable(old), storable(new)
    lines = [new[new.rfind("\n", 0, start) + 1 :].partition("\n")[0].strip() for start in starts[:100]]
    return next((line for line in lines if line not in old), lines[0])


@functools.lru_cache(maxsize=4)
def _only_code(text: str, path: str) -> str:
    """Return the text with comments and strings replaced by spaces, so that positions stay the same."""
    not_code = _NOT_CODE_HASH if posixpath.splitext(path)[1].lower() in _HASH_LANGUAGES else _NOT_CODE_SLASH
    return re.sub(not_code, lambda found: "\n".join([" " * len(line) for line in found[0].split("\n")]), text)
