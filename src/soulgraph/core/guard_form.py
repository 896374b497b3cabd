"""The declarative form of a guard: what a person reads, edits and accepts."""

import functools
import shlex
from typing import Annotated, Any, Self

import re2
import yaml
from pathspec import GitIgnoreSpec
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, model_validator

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


def _mapping_as_text(value: object) -> object:
    """Restore a list item such as `git commit '*fixup: x*'`, which YAML reads as a mapping because of its colon."""
    if isinstance(value, dict) and len(value) == 1:
        [(before_colon, after_colon)] = value.items()
        if isinstance(after_colon, str):
            return f"{before_colon}: {after_colon}"
    return value


type PatternText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), BeforeValidator(_mapping_as_text)
]
type Patterns = Annotated[
    tuple[PatternText, ...],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(max_length=50),
]


class Form(BaseModel):
    """What a guard checks. `HELP` explains the fields."""

    model_config = ConfigDict(frozen=True, extra="forbid", validate_by_name=True)

    command: Patterns = ()
    path: Patterns = ()
    text: Patterns = ()
    require: Patterns = ()
    unless: Patterns = Field(default=(), alias="except")
    branch: Patterns = ()
    files: Patterns = ()
    code_only: bool = False
    before: Patterns = ()
    ask: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind)]
        if len(kinds) != 1:
            raise ValueError("it needs exactly one of command, path, text and require")
        for name, owners in _BELONGS_TO.items():
            if getattr(self, name) and kinds[0] not in owners:
                raise ValueError(f"`{name}` goes with {' or '.join(owners)}, not with {kinds[0]}")
        if self.ask and self.at_finish:
            raise ValueError("nobody can be asked when the agent finishes, so `ask` needs `before`")
        for pattern in (*self.command, *self.require, *self.before, *(self.unless if self.command else ())):
            _check_command(pattern)
        for pattern in self.text:
            compile_text_pattern(pattern)
        GitIgnoreSpec.from_lines([*self.path, *self.files, *(() if self.command else self.unless)])
        return self

    @property
    def at_finish(self) -> bool:
        """Whether the guard is checked when the agent ends its turn, and not at a tool call."""
        return bool(self.require) and not self.before

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)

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
        if not isinstance(fields, dict):
            raise ValueError("it must be lines of `name: value`")
        return Form.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        where = f"`{first['loc'][0]}`: " if first["loc"] else ""
        cause = where + ("no such field" if first["type"] == "extra_forbidden" else first["msg"])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())
    raise SoulgraphError(f"That is not a guard: {cause.removeprefix('Value error, ')}.\n{HELP}")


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
