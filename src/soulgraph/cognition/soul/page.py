"""A file that both the person and soulgraph write in.

Comments in the file itself say what soulgraph wrote, so a copy saved from an editor that had it open for hours is
read just as rightly as a fresh one.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from soulgraph.core.ids import make_id

KEY = 8  # characters of the id of the item that a line is about

_DIVIDER = "<!-- soulgraph keeps the lines below up to date. You may edit or delete any of them. -->"
_TRAILER = re.compile(r"^<!-- soulgraph own=(\w+) shown=([\w,]*) -->$", re.MULTILINE)
# An editor may have wrapped a long line.
_GENERATED = re.compile(r"^(?:[-*] )?((?:.+\n[ \t]+(?![-*] ))*.*?)<!--\s+sg:(\w+):(\w+)\s+-->(.*)\n?", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_HINT = re.compile(r"<!--(?! from:).*?-->", re.DOTALL)
_BREAK = re.compile(r"\n\s*\n|\n(?=[-*] )")


def _digest(text: str) -> str:
    return make_id(" ".join(text.split()))[:6]


@dataclass
class Page:
    own: str
    is_changed: bool = False  # the person's own part, since soulgraph last wrote the file
    edited: dict[str, str] = field(default_factory=dict)  # generated lines, by key
    deleted: list[str] = field(default_factory=list)


def parse(text: str) -> Page:
    text = text.replace("\r\n", "\n")
    trailer = _TRAILER.search(text)
    lines = {
        key: (" ".join(f"{before}{after}".split()), digest) for before, key, digest, after in _GENERATED.findall(text)
    }
    own = _GENERATED.sub("", _TRAILER.sub("", text)).replace(f"{_DIVIDER}\n", "").strip()
    return Page(
        own,
        is_changed=not trailer or trailer[1] != _digest(own),
        edited={key: line for key, (line, digest) in lines.items() if line and _digest(line) != digest},
        deleted=[key for key in (trailer[2].split(",") if trailer else ()) if key and not lines.get(key, ("",))[0]],
    )


def render(own: str, generated: Mapping[str, str]) -> str:
    flat = {key: " ".join(line.replace("<!--", "<!-").split()) for key, line in generated.items()}
    lines = [f"- {line} <!-- sg:{key}:{_digest(line)} -->" for key, line in flat.items()]
    trailer = f"<!-- soulgraph own={_digest(own)} shown={','.join(flat)} -->"
    return "\n".join([own, "", *([_DIVIDER, *lines] if lines else []), trailer, ""])


def adopted(key: str, line: str) -> str:
    """A generated line that the person has made their own. It goes when the item that it quotes is forgotten."""
    return f"- {line} <!-- from:{key} -->"


def adopted_from(text: str) -> set[str]:
    return set(re.findall(r"<!-- from:(\w+) -->", text))


def _untitled(own: str, comments: re.Pattern[str]) -> str:
    return re.sub(r"\A\s*# .*", "", comments.sub("", own)).strip()


def substance(own: str) -> str:
    """The person's part without its title and comments: empty while it is only the template."""
    return re.sub(r"\n{3,}", "\n\n", _untitled(own, _COMMENT))


def pieces(own: str) -> list[str]:
    """Its paragraphs and list items, each of which is remembered, and can be forgotten, by itself."""
    return [piece.strip() for piece in _BREAK.split(_untitled(own, _HINT)) if piece.strip()]


def joined(title: str, found: Sequence[str]) -> str:
    return re.sub(r"(?m)^([-*] .*)\n\n(?=[-*] )", r"\1\n", "\n\n".join([title, *found])).strip()
