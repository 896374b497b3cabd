"""The file of one shared rule: YAML front matter, the rule as a paragraph, and then any notes for people.

Anyone who can commit can write one, so nothing in it is trusted.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from soulgraph.core.guard_form import Form, InvalidForm, compile_text_pattern, read_form

FORMAT = "1"
LONGEST_RULE = 500  # characters, as for any principle
_FIELDS = ("format", "directory", "guard", "check", "source")
_DEEPEST = 4  # the front matter, its guard, a list, and an item with a colon
_LARGEST_PROGRAM = 20_000  # RE2's instructions for one guard. Matching is linear in the text, but also in this
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_TITLE = re.compile(r"\s*#{1,6} .*\n(?=\s*\S)")  # "# Package manager", with something after it
_CONFLICT = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)  # "<<<<<<< HEAD"
# Characters that a reviewer would not see: controls, marks that reverse the direction of writing, and Unicode tags.
HIDDEN = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_QUOTE_IT = "Put a value in single quotes if it starts with *, &, ! or @, or holds a colon."


class BrokenRule(Exception):
    def __init__(self, line: int, message: str) -> None:
        self.line, self.message = line, message


class SharedRule(NamedTuple):
    text: str
    directory: str = ""  # the part of the project that it is for
    guard: Form | None = None
    is_checked: bool = True  # `soulgraph check` applies its guard
    source: str = ""  # see `teams.sending.sealed`
    notes: str = ""

    @property
    def guard_yaml(self) -> str:
        return self.guard.to_yaml() if self.guard else ""


def parse(content: str) -> SharedRule:
    """Read a file whose lines end in LF. Raises BrokenRule."""

    def line_at(position: int) -> int:
        return content.count("\n", 0, position) + 1

    if found := HIDDEN.search(content):
        raise BrokenRule(line_at(found.start()), f"Remove the invisible character U+{ord(found[0]):04X}.")
    if found := _CONFLICT.search(content):
        raise BrokenRule(line_at(found.start()), "Settle this merge conflict.")
    front = _FRONT_MATTER.match(content)
    if not front and content.lstrip().startswith("---"):
        raise BrokenRule(1, "The front matter must start and end with a line of `---`.")
    fields = _FrontMatter(front[1], line_at(front.start(1))) if front else _FrontMatter("", 1)
    fields.check_names()
    start = front.end() if front else 0
    if title := _TITLE.match(content, start):
        start = title.end()
    body = content[start:].lstrip()
    paragraph, *rest = re.split(r"\n\s*\n", body, maxsplit=1)
    line = line_at(len(content.rstrip()) if not body else len(content) - len(body))
    if not 0 < len(text := " ".join(paragraph.split())) <= LONGEST_RULE:
        raise BrokenRule(line, f"Write the rule here, as one paragraph of at most {LONGEST_RULE} characters.")
    if not front and text.startswith(tuple(f"{name}:" for name in _FIELDS)):
        raise BrokenRule(line, "The front matter must start and end with a line of `---`.")
    is_checked = fields.text("check", "true", "false") != "false"
    return SharedRule(
        text, fields.directory(), fields.guard(), is_checked, fields.text("source"), "".join(rest).strip()
    )


def render(rule: SharedRule) -> str:
    front = [f"format: {FORMAT}\n"]
    if rule.directory:
        front.append(yaml.safe_dump({"directory": rule.directory}, allow_unicode=True, width=10_000))
    if rule.guard:
        front += ["guard:\n", textwrap.indent(rule.guard_yaml, "  ")]
    if not rule.is_checked:
        front.append("check: false\n")
    if rule.source:
        front.append(f"source: {rule.source}\n")
    return f"---\n{''.join(front)}---\n\n{rule.text}\n" + (f"\n{rule.notes}\n" if rule.notes else "")


class _FrontMatter:
    """The fields, with their lines. Built from YAML's events, so that no alias is expanded and every value is text."""

    def __init__(self, source: str, first_line: int) -> None:
        self._first_line = first_line
        self._lines: dict[tuple[str, ...], int] = {}  # by the names that lead to a field
        try:
            events = iter(yaml.parse(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader)))
            found = [self._value(one, events, ()) for one in events if isinstance(one, yaml.NodeEvent)]
        except yaml.YAMLError as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None) or "a bad character"
            line = first_line + min(mark.line if mark else 0, source.count("\n") - 1)
            raise BrokenRule(line, f"This is not YAML ({problem}). {_QUOTE_IT}") from None
        if len(found) > 1 or (found and not isinstance(found[0], dict)):
            raise BrokenRule(first_line, "The front matter must be lines of `name: value`.")
        self._values: dict[str, Any] = found[0] if found else {}

    def _value(self, event: Any, events: Iterator[Any], names: tuple[str, ...]) -> Any:
        line = self._first_line + event.start_mark.line
        if event.anchor or event.tag:  # an alias has an anchor too
            raise BrokenRule(line, f"YAML's anchors, aliases and tags are not allowed. {_QUOTE_IT}")
        if isinstance(event, yaml.ScalarEvent):
            return event.value
        if len(names) >= _DEEPEST:
            raise BrokenRule(line, "This is nested too deeply.")
        items, mapping = [], {}
        while not isinstance(inner := next(events), yaml.CollectionEndEvent):
            item = self._value(inner, events, (*names, ""))
            if isinstance(event, yaml.SequenceStartEvent):
                items.append(item)
                continue
            line = self._first_line + inner.start_mark.line
            if not isinstance(item, str) or item in mapping:
                raise BrokenRule(line, "Give each field once, as `name: value`. Several values go in a list.")
            self._lines[*names, item] = line
            mapping[item] = self._value(next(events), events, (*names, item))
        return items if isinstance(event, yaml.SequenceStartEvent) else mapping

    def _broken(self, message: str, *names: str) -> BrokenRule:
        return BrokenRule(self._lines[names], message)

    def check_names(self) -> None:
        if self.text("format") not in ("", FORMAT):
            raise self._broken(f"This soulgraph reads `format: {FORMAT}`. Upgrade it to read a later one.", "format")
        for name in self._values:
            if name not in _FIELDS:
                hint = f"The fields are {', '.join(_FIELDS)}, and a guard's own are indented below `guard:`."
                raise self._broken(f"There is no field {name[:40]!r}. {hint}", name)

    def text(self, name: str, *choices: str) -> str:
        value = self._values.get(name, "")
        if not isinstance(value, str) or (choices and value.lower() not in ("", *choices)):
            raise self._broken(f"`{name}` must be {' or '.join(choices) or 'a single value'}.", name)
        return value.lower() if choices else value

    def directory(self) -> str:
        parts = [part for part in self.text("directory").split("/") if part not in ("", ".")]
        directory = "/".join(parts)
        if ".." in parts or "\\" in directory or not directory.isprintable() or len(directory) > LONGEST_RULE:
            raise self._broken("`directory` must be a folder of the repository, such as `web/src`.", "directory")
        return directory

    def guard(self) -> Form | None:
        if not (fields := self._values.get("guard")):
            return None
        try:
            form = read_form(fields if isinstance(fields, dict) else None)
        except InvalidForm as error:
            names = ("guard", error.field) if error.field else ("guard",)
            raise self._broken(f"That is not a guard: {error.cause}.", *names) from None
        if sum(compile_text_pattern(pattern).programsize for pattern in form.text) > _LARGEST_PROGRAM:
            raise self._broken("These expressions would be too slow. Use smaller counts in `{…}`.", "guard", "text")
        return form
