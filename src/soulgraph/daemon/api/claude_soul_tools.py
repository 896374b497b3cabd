"""What claude-soul's tool set needs beyond the other ops."""

from typing import Annotated

from pydantic import Field

from soulgraph.core.items import ItemJson
from soulgraph.daemon.registry import op
from soulgraph.graph import facts, items
from soulgraph.recall.search import Scope
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

MOST_RECENT = 30


@op
def recently_kept(
    store: Store, *, view: Visibility, days: Annotated[float, Field(gt=0)], project: str | None = None
) -> list[ItemJson]:
    """The latest saved memories, decisions and insights, newest first."""
    start, scope = store.now() - days * 86400, Scope(view.project(project), view.hidden)
    found = items.by_id(store.graph, facts.saved_ids(store.graph, start))
    found += items.select(store.graph, "decision", start=start) + items.select(store.graph, "insight", start=start)
    current = [item for item in found if scope.admits(item) and item.until is None]
    return [item.to_json() for item in sorted(current, key=lambda item: -item.at)[:MOST_RECENT]]
