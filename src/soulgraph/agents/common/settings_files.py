"""Reads an agent's settings as the agent would: what it cannot understand has no effect."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from soulgraph.core.records import mapping

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\])*")|//.*|/\*[\s\S]*?\*/')


def read_leniently(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    """Parse a settings file. A missing or broken file gives an empty dictionary, since the agent ignores it too."""
    try:
        return mapping(parse(path.read_text(encoding="utf-8-sig"))) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}


def json_with_comments(text: str) -> Any:
    return json.loads(_STRING_OR_COMMENT.sub(r"\1", text))


def strings_in(value: object) -> list[str]:
    """Return the strings in a list setting, except those with a NUL, which no path can hold."""
    return [one for one in value if isinstance(one, str) and "\0" not in one] if isinstance(value, list) else []
