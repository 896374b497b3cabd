"""A file that both the person and soulgraph write in.

Comments in the file itself say what soulgraph wrote, so a copy saved from an editor that had it open for hours is
read just as rightly as a fresh one.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from soulgraph.graph.model import make_id

KEY = 8  # characters of the id of the item that a line is about

_DIVIDER = "<!-- soulgraph keeps the lines below up to date. You may edit or delete any of them. -->"
_TRAILER = re.compile(r"^<!-- soulgraph own=(\w+) shown=([\w,]*) -->$", re.MULTILINE)
# An editor may have wrapped a long line.
_GENERATED = re.compile(r"^(?:[-*] )?((?:.+\n[ \t]+(?![-*] ))*.*?)<!--\s+sg:(\w+):(\w+)\s+-->(.*)\n?", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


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


def without_adopted(own: str, keys: set[str]) -> str:
    return "\n".join(line for line in own.split("\n") if keys.isdisjoint(re.findall(r"<!-- from:(\w+) -->", line)))


def substance(own: str) -> str:
    """The person's part without its title and comments: empty while it is only the template."""
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"\A\s*# .*", "", _COMMENT.sub("", own))).strip()
