"""Reads an agent's settings as the agent would: what it cannot understand has no effect."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from soulgraph.core.records import mapping


def read_leniently(path: Path, parse: Callable[[str], Any]) -> dict[str, Any]:
    """A file that the agent cannot read has no effect on it either."""
    try:
        return mapping(parse(path.read_text(encoding="utf-8-sig"))) if path.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}


def names_in(value: object) -> list[str]:
    return [one for one in value if isinstance(one, str) and "\0" not in one] if isinstance(value, list) else []
