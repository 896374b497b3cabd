"""The declarative form of a guard: what a person reads, edits and accepts.

It is validated without pydantic, whose import alone would take most of the time that `soulgraph check` may use.
"""

import functools
import re
import shlex
from dataclasses import asdict, dataclass
from typing import Any

import re2
import yaml
from pathspec import GitIgnoreSpec
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from soulgraph.core.errors import SoulgraphError

HELP = """\
Give one of these four, each a value or a list:
  command: npm install      stop this shell command; `a|b` offers a choice, `*` is a wildcard
  path: generated/          stop edits to these files, written as in .gitignore
  text: '\\bconsole\\.log\\('  stop edits that add a match of this regular expression (RE2)
  require: pnpm test        this must have passed since the last edit, before finishing;
                            <tests>, <lint>, <types> and <build> stand for the usual commands
Optional:
  except: [...]             commands (with `command`) or files (with the rest) that are let through
  branch: main              with `command`: only on, or when pushing to, these branches
  files: '*.ts'             with `text` or `require`: only edits to these files count
  code_only: true           with `text`: ignore comments and strings
  before: git push          with `require`: check before this command, and not when finishing
  ask: true                 ask the person, and do not deny"""

_KINDS = ("command", "path", "text", "require")
# For each optional field, the kinds of guard that may have it.
_BELONGS_TO = {"branch": ("command",), "files": ("text", "require"), "code_only": ("text",), "before": ("require",)}
_SWITCHES = ("code_only", "ask")
_TRUE, _FALSE = ("true", "yes", "on", "t", "y", "1"), ("false", "no", "off", "f", "n", "0")
_MOST_PATTERNS, _LONGEST_PATTERN = 50, 500

type Patterns = tuple[str, ...]


class InvalidForm(SoulgraphError):
    """A guard that cannot be used. `field` names the field at fault, if the fault lies in one."""

    def __init__(self, cause: str, field: str | None = None) -> None:
        self.cause, self.field = f"`{field}`: {cause}" if field else cause, field
        super().__init__(f"That is not a guard: {self.cause}.\n{HELP}")


@dataclass(frozen=True, slots=True)
class Form:
    """What a guard checks. `HELP` explains the fields, and `read_form` makes a valid one."""

    command: Patterns = ()
    path: Patterns = ()
    text: Patterns = ()
    require: Patterns = ()
    unless: Patterns = ()  # written as `except`
    branch: Patterns = ()
    files: Patterns = ()
    code_only: bool = False
    before: Patterns = ()
    ask: bool = False

    @property
    def at_finish(self) -> bool:
        """Whether the guard is checked when the agent ends its turn, and not at a tool call."""
        return bool(self.require) and not self.before

    def to_json(self) -> dict[str, Any]:
        given = {"except" if name == "unless" else name: value for name, value in asdict(self).items() if value}
        return {name: value if name in _SWITCHES else list(value) for name, value in given.items()}

    def to_yaml(self) -> str:
        """Return the form as YAML, with one line for each field."""
        return _to_yaml(self)


@functools.lru_cache(maxsize=1024)
def _to_yaml(form: Form) -> str:
    lines = []
    for name, value in form.to_json().items():
        single = not isinstance(value, list) or len(value) == 1
        field = {name: value[0] if single and isinstance(value, list) else value}
        lines.append(
            yaml.safe_dump(field, default_flow_style=False if single else None, width=10_000, allow_unicode=True)
        )
    return "".join(lines)


def read_form(source: object) -> Form:
    """Parse and validate a form that is given as YAML text or as a mapping."""
    try:
        fields = yaml.safe_load(source) if isinstance(source, str) else source
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InvalidForm(" ".join(str(error).split())) from None
    if not isinstance(fields, dict):
        raise InvalidForm("it must be lines of `name: value`")
    values: dict[str, Any] = {}
    for name, value in fields.items():
        try:
            values["unless" if name == "except" else name] = _read_field(name, value, bool(fields.get("command")))
        except ValueError as error:
            raise InvalidForm(str(error), str(name)) from None
    form = Form(**values)
    kinds = [kind for kind in _KINDS if getattr(form, kind)]
    if len(kinds) != 1:
        raise InvalidForm("it needs exactly one of command, path, text and require")
    for name, owners in _BELONGS_TO.items():
        if getattr(form, name) and kinds[0] not in owners:
            raise InvalidForm(f"it goes with {' or '.join(owners)}, not with {kinds[0]}", name)
    if form.ask and form.at_finish:
        raise InvalidForm("nobody can be asked when the agent finishes, so it needs `before`", "ask")
    return form


def _read_field(name: str, value: object, is_for_commands: bool) -> Patterns | bool:
    if name in _SWITCHES:
        if not isinstance(value, str | int) or str(value).lower() not in (*_TRUE, *_FALSE):
            raise ValueError("it must be true or false")
        return str(value).lower() in _TRUE
    if name != "except" and name not in Form.__match_args__:
        raise ValueError("no such field")
    listed = [value] if isinstance(value, str) else value
    if not isinstance(listed, list | tuple) or len(listed) > _MOST_PATTERNS:
        raise ValueError(f"it must be a value or a list of at most {_MOST_PATTERNS}")
    patterns = tuple(map(_read_pattern, listed))
    if name in ("command", "require", "before") or (name in ("except", "unless") and is_for_commands):
        for pattern in patterns:
            _check_command(pattern)
    elif name == "text":
        for pattern in patterns:
            compile_text_pattern(pattern)
    elif name != "branch":
        for pattern in patterns:
            _check_path(pattern)
    return patterns


def _read_pattern(value: object) -> str:
    # YAML reads a list item such as `git commit '*fixup: x*'` as a mapping, because of its colon.
    if isinstance(value, dict) and len(value) == 1:
        [(before_colon, after_colon)] = value.items()
        if isinstance(after_colon, str):
            value = f"{before_colon}: {after_colon}"
    if not isinstance(value, str) or not 0 < len(value.strip()) <= _LONGEST_PATTERN:
        raise ValueError(f"each pattern must be a text of 1 to {_LONGEST_PATTERN} characters")
    value.encode()  # raises for a lone surrogate
    return value.strip()


@functools.lru_cache(maxsize=1024)
def from_yaml(source: str) -> Form:
    """Parse a stored form. The result is cached, because stored forms are read on every tool call."""
    return read_form(source)


def _check_command(pattern: str) -> None:
    try:
        words = shlex.split(pattern)
    except ValueError:
        raise ValueError(f"{pattern!r} has an unclosed quote") from None
    if not words or not words[0] or words[0].startswith("-"):
        raise ValueError(f"{pattern!r} must start with a program's name")
    if {"&&", "||", "|", ";"} & set(words):
        raise ValueError(f"{pattern!r} is several commands: list each by itself")


def _check_path(pattern: str) -> None:
    try:
        GitIgnoreSpecPattern.pattern_to_regex(pattern)
        if "[" in pattern:  # compiling is slow, and only a range can make it fail
            compile_path_patterns((pattern,))
    except (ValueError, re.error, re2.error):
        raise ValueError(f"{pattern!r} is not written as in .gitignore") from None


@functools.lru_cache(maxsize=1024)
def compile_path_patterns(patterns: Patterns) -> GitIgnoreSpec:
    """Compile patterns that are written as in .gitignore."""
    return GitIgnoreSpec.from_lines(patterns)


@functools.lru_cache(maxsize=1024)
def compile_text_pattern(pattern: str) -> Any:
    """Compile a `text` pattern. RE2 takes linear time, so that no pattern can hang the daemon."""
    options = re2.Options()
    options.log_errors = False
    try:
        compiled = re2.compile(f"(?m){pattern}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise ValueError(f"{pattern!r} is not an RE2 regular expression ({cause})") from None
    if compiled.search(""):
        raise ValueError(f"{pattern!r} matches every text")
    return compiled
