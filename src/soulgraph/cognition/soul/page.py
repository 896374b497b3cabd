"""The format of a soul file, in which both the person and soulgraph write.

Comments in the file itself say what soulgraph wrote, so a copy saved from an editor that had it open for hours is
parsed as correctly as a fresh one.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from soulgraph.core.ids import make_id

KEY = 8  # characters of the id of the item that a line is about

_DIVIDER = "<!-- soulgraph keeps the lines below up to date. You may edit or delete any of them. -->"
# <!-- soulgraph own=1a2b3c shown=1a2b3c4d,5e6f7a8b -->
_TRAILER = re.compile(r"^<!-- soulgraph own=(\w+) shown=([\w,]*) -->$", re.MULTILINE)
# "- Use uv. <!-- sg:1a2b3c4d:9f8e7d -->", with the line's key and its hash. An editor may have wrapped a long line.
_GENERATED = re.compile(r"^(?:[-*] )?((?:.+\n[ \t]+(?![-*] ))*.*?)<!--\s+sg:(\w+):(\w+)\s+-->(.*)\n?", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HINT = re.compile(r"<!--(?! from:).*?-->", re.DOTALL)  # any comment but the "<!-- from:1a2b3c4d -->" of `adopted`
_BREAK = re.compile(r"\n\s*\n|\n(?=[-*] )")  # a blank line, or the line break before a list item


def _digest(text: str) -> str:
    return make_id(" ".join(text.split()))[:6]


@dataclass
class Page:
    """A parsed soul file."""

    own: str  # the person's part: all but the generated lines
    is_changed: bool = False  # whether `own` has changed since soulgraph last wrote the file
    edited: dict[str, str] = field(default_factory=dict)  # generated lines, by key
    deleted: list[str] = field(default_factory=list)


def parse(text: str) -> Page:
    text = text.replace("\r\n", "\n")
    trailer = _TRAILER.search(text)
    lines, digests = {}, {}
    for before, key, digest, after in _GENERATED.findall(text):
        lines[key], digests[key] = " ".join(f"{before}{after}".split()), digest
    shown = trailer[2].split(",") if trailer else []
    own = _GENERATED.sub("", _TRAILER.sub("", text)).replace(f"{_DIVIDER}\n", "").strip()
    return Page(
        own,
        is_changed=not trailer or trailer[1] != _digest(own),
        edited={key: line for key, line in lines.items() if line and _digest(line) != digests[key]},
        deleted=[key for key in shown if key and not lines.get(key)],
    )


def render(own: str, generated: Mapping[str, str]) -> str:
    flat = {key: " ".join(line.replace("<!--", "<!-").split()) for key, line in generated.items()}
    lines = [f"- {line} <!-- sg:{key}:{_digest(line)} -->" for key, line in flat.items()]
    trailer = f"<!-- soulgraph own={_digest(own)} shown={','.join(flat)} -->"
    return "\n".join([own, "", *([_DIVIDER, *lines] if lines else []), trailer, ""])


def adopted(key: str, line: str) -> str:
    """Move an edited generated line into the person's part, tagged so that it is removed if its item is forgotten."""
    return f"- {line} <!-- from:{key} -->"


def adopted_from(text: str) -> set[str]:
    return set(re.findall(r"<!-- from:(\w+) -->", text))


def _untitled(own: str, comments: re.Pattern[str]) -> str:
    return re.sub(r"\A\s*# .*", "", comments.sub("", own)).strip()


def substance(own: str) -> str:
    """The person's part without its title and comments: empty while it is only the template."""
    return re.sub(r"\n{3,}", "\n\n", _untitled(own, _COMMENT))


def pieces(own: str) -> list[str]:
    """Split the person's part into paragraphs and list items. Each is stored, and can be forgotten, by itself."""
    return [piece.strip() for piece in _BREAK.split(_untitled(own, _HINT)) if piece.strip()]


def joined(title: str, found: Sequence[str]) -> str:
    """Join pieces under a title, with a blank line between them except between two list items."""
    return re.sub(r"(?m)^([-*] .*)\n\n(?=[-*] )", r"\1\n", "\n\n".join([title, *found])).strip()
