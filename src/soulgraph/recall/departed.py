"""Says which of the files, identifiers and commands in a memory have since left the repository."""

from collections.abc import Iterator, Sequence

from soulgraph.core.items import Item
from soulgraph.core.surveys import name_key, path_key
from soulgraph.store.store import Store
from soulgraph.store.surveys import Surveys
from soulgraph.text import code_names

MOST = 3  # things named in one note
_READ = 2000  # characters


def noted(store: Store, line: str, item: Item, as_of: float | None = None) -> str:
    """Return a line that tells of an item, followed by a note if something that it names has left since."""
    left = note(store, item.project_id, line, item.at, as_of)
    return f"{line} — SINCE THEN: {left}" if left else line


def note(store: Store, project_id: str | None, text: str, said_at: float, as_of: float | None = None) -> str:
    """Return a phrase about what the text names that left after `said_at`, or "" if nothing did.

    For example: "src/old.py is now src/new.py; `load_cart` has left the repository".
    """
    surveys = store.cached(Surveys)
    if not surveys.of(project_id):
        return ""
    project = store.projects.get(project_id or "")
    renamed, gone = [], []
    for shown, key in _names(text[:_READ], project.paths if project else []):
        left = surveys.departure(project_id, key)
        if not left or left.at <= said_at or (as_of is not None and left.at > as_of):
            continue
        if not left.new_path:
            gone.append(shown)
        elif left.new_path not in text:
            renamed.append(f"{shown} is now {left.new_path}")
    parts = renamed[:MOST]
    if gone := list(dict.fromkeys(gone))[: MOST - len(parts)]:
        parts.append(f"{', '.join(gone)} {'has' if len(gone) == 1 else 'have'} left the repository")
    return "; ".join(parts)


def _names(text: str, roots: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yield each name in the text as it is to be shown, with its key."""
    paths = code_names.paths(text)
    for path in paths:
        if root := next((root for root in roots if path.startswith(f"{root}/")), None):
            inside = path.removeprefix(f"{root}/")
            yield inside, path_key(inside)
        elif not path.startswith("/"):
            yield path, name_key(path)
    for command in code_names.commands(text):
        yield f"`{command.said}`", name_key(command.name)
    file_names = " ".join(f"/{path}" for path in paths)
    for identifier in code_names.identifiers(text):
        if f"/{identifier}" not in file_names:  # "load_cart" in "src/load_cart.py" was dealt with above
            yield f"`{identifier}`", name_key(identifier)
