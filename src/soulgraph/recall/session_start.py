"""What a session is told when it starts: its principles, then who the person is and where the work stands."""

from soulgraph.cognition.soul import context
from soulgraph.cognition.soul.files import SoulFiles
from soulgraph.recall import principles
from soulgraph.recall.marks import MemoryMarks
from soulgraph.store.store import Store


def texts(store: Store, project_id: str | None, *, threads: bool = True) -> list[str]:
    """Return both parts, either of which may be empty. This changes nothing, so it can be run ahead of time."""
    return [principles.session_start_block(store, project_id), soul_context(store, project_id, threads=threads)]


def soul_context(store: Store, project_id: str | None, branch: str | None = None, *, threads: bool = True) -> str:
    """The second part. Without `threads`, it leaves out where recent sessions stopped."""
    if not store.settings.cognition.session_context:
        return ""
    beside = principles.session_start_block(store, project_id)
    files, muted = store.cached(SoulFiles), store.cached(MemoryMarks).silenced()
    return context.text(store, files, project_id, beside=beside, branch=branch, threads=threads, muted=muted)
