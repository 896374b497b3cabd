"""The mapping of Graphiti's group ids and uuids to soulgraph's groups, projects and items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast, get_args

from soulgraph.core.errors import NotFound
from soulgraph.core.ids import make_id
from soulgraph.core.items import Episode, Item
from soulgraph.core.kinds import Group
from soulgraph.graph import items
from soulgraph.graph.graphiti_tools import ORIGIN
from soulgraph.index.rows import Columns, Mask
from soulgraph.recall.search import Scope
from soulgraph.store.visibility import Visibility

OWN_GROUPS: tuple[str, ...] = get_args(Group.__value__)


@dataclass(frozen=True, slots=True)
class GroupScope(Scope):
    """The search scope of one Graphiti group. Unlike a project's usual scope, it omits items with no project."""

    name: str | None = None  # None: every group

    def mask(self, columns: Columns) -> Mask:
        allowed = Scope.mask(self, columns)
        return allowed & (columns.project != 0) if self.project_id else allowed

    def admits(self, item: Item) -> bool:
        return Scope.admits(self, item) and (not self.group or group_of(item) == self.group)


def scopes(view: Visibility, groups: Sequence[str] | None) -> list[GroupScope]:
    """Return a scope for each group, or one for everything if none is given. An unknown group is skipped."""
    if not groups:
        return [GroupScope(hidden=view.hidden)]
    found = []
    for name in dict.fromkeys(groups):
        if name in OWN_GROUPS:
            found.append(GroupScope(hidden=view.hidden, group=cast(Group, name), name=name))
        elif any(name in (project.name, project.id) for project in view.store.projects.all()):
            found.append(GroupScope(project_id=view.project(name), name=name))
    return found


def group_of(item: Item) -> str:
    """Return an item's Graphiti group: its project if it was added to one by these tools, or else its own group."""
    return item.project if item.project and _was_added_by_tools(item) else item.group


def _was_added_by_tools(item: Item) -> bool:
    return isinstance(item, Episode) and item.origin == ORIGIN


def key_of(uuid: str) -> str:
    """Return the message key of an episode whose uuid the client chose."""
    return f"{ORIGIN}:{uuid}"


def uuid_of(item: Item) -> str:
    """Return the uuid by which the client knows an item: the one that it chose, or else the item's id."""
    return item.source_id if item.source_id and make_id(key_of(item.source_id)) == item.id else item.id


def by_uuid(view: Visibility, uuid: str) -> Item:
    found = items.by_id(view.store.graph, [make_id(key_of(uuid)), uuid])
    if not found:
        raise NotFound(f"Nothing has the uuid {uuid[:60]!r}.")
    return view.checked(found[0])
