"""Graphiti's groups, and the items that lie in them."""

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

OWN: tuple[str, ...] = get_args(Group.__value__)


@dataclass(frozen=True, slots=True)
class GroupScope(Scope):
    """Unlike a project's usual scope, it leaves out what belongs to no project."""

    name: str | None = None  # None: every group

    def mask(self, columns: Columns) -> Mask:
        allowed = Scope.mask(self, columns)
        return allowed & (columns.project != 0) if self.project_id else allowed

    def admits(self, item: Item) -> bool:
        return Scope.admits(self, item) and (not self.group or group_of(item) == self.group)


def scopes(view: Visibility, groups: Sequence[str] | None) -> list[GroupScope]:
    """A group that nothing was added to has no scope."""
    if not groups:
        return [GroupScope(hidden=view.hidden)]
    found = []
    for name in dict.fromkeys(groups):
        if name in OWN:
            found.append(GroupScope(hidden=view.hidden, group=cast(Group, name), name=name))
        elif any(name in (project.name, project.id) for project in view.store.projects.all()):
            found.append(GroupScope(project_id=view.project(name), name=name))
    return found


def group_of(item: Item) -> str:
    return item.project if item.project and is_added(item) else item.group


def is_added(item: Item) -> bool:
    return isinstance(item, Episode) and item.origin == ORIGIN


def key_of(uuid: str) -> str:
    return f"{ORIGIN}:{uuid}"


def uuid_of(item: Item) -> str:
    """A client may choose an episode's uuid, and then knows it by that."""
    return item.source_id if item.source_id and make_id(key_of(item.source_id)) == item.id else item.id


def by_uuid(view: Visibility, uuid: str) -> Item:
    found = items.by_id(view.store.graph, [make_id(key_of(uuid)), uuid])
    if not found:
        raise NotFound(f"Nothing has the uuid {uuid[:60]!r}.")
    return view.checked(found[0])
