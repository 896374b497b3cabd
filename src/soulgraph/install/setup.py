"""Helpers for `init` and `doctor`: where the memory is kept, whether the database runs, and the table of projects."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from soulgraph.config.settings import load_settings
from soulgraph.core import locks
from soulgraph.core.paths import Home
from soulgraph.graph.embedded import EmbeddedDatabase
from soulgraph.protocol.results.store import ProjectOverview


def remote_host(home: Home) -> str | None:
    """Return the host of the server or database that holds the memory, or None for the embedded database."""
    settings = load_settings(home)
    url = settings.server.url or settings.database.url
    return urlsplit(url).hostname if url else None


def check_database(home: Home) -> None:
    """Start an empty database and stop it. Raises with the remedy if it cannot run on this machine."""
    if remote_host(home) or locks.is_held(home.database / "lock"):
        return
    with tempfile.TemporaryDirectory() as folder:
        EmbeddedDatabase(Path(folder), Path(folder, "s")).stop()


def history_table(rows: list[ProjectOverview], most: int = 8) -> Iterator[str]:
    """Yield a table of the busiest projects, from the rows of the op `overview`."""
    width = max(len(row["project"]) for row in rows[:most])
    for row in rows[:most]:
        span = f"{row['first']} to {row['last']}"
        yield f"  {row['project']:{width}}  {row['sessions']:>5,} session{'s' if row['sessions'] != 1 else ' '}  {span}"
    if rows[most:]:
        yield f"  and {len(rows) - most} more"
