"""Access control for isolated projects. Every decision about an isolated project's memories is made here.

The person sees everything. An agent sees the project that it works in, and all projects that are not isolated.
What an agent writes from inside an isolated project stays in that project.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import Item
from soulgraph.core.messages import Place
from soulgraph.graph import items
from soulgraph.protocol.calls import Caller
from soulgraph.store.store import Store


@dataclass(frozen=True, slots=True)
class Visibility:
    """What one caller may see, and where what it writes may be stored."""

    store: Store
    caller: Caller
    here: str | None  # the id of the caller's project, if its folder is in a known one
    hidden: frozenset[str]  # ids of projects

    @classmethod
    def of(cls, store: Store, caller: Caller) -> "Visibility":
        here = store.projects.id_at(caller.place)
        return cls(store, caller, here, frozenset(store.projects.isolated() - {here} if caller.is_agent else ()))

    @classmethod
    def within(cls, store: Store, project_id: str | None) -> "Visibility":
        """Return the view of an agent that works in this project."""
        return cls(store, Caller(is_agent=True), project_id, frozenset(store.projects.isolated() - {project_id}))

    @classmethod
    def shared(cls, store: Store) -> "Visibility":
        """Return the view of an agent in no project. Only what it sees may go into a text that every agent gets."""
        return cls.within(store, None)

    def as_agent(self) -> "Visibility":
        """Return the view that an agent would have in the caller's place.

        Use it for material that is meant for an agent, even if the command line asks for it.
        """
        return Visibility.of(self.store, Caller(self.caller.place, self.caller.branch, is_agent=True))

    def sees(self, project_id: str | None) -> bool:
        return project_id not in self.hidden

    def shown[T: Item](self, found: Iterable[T]) -> list[T]:
        return [item for item in found if self.sees(item.project_id)]

    def checked[T: Item](self, item: T) -> T:
        """Return the item, or raise `NotFound` if the caller may not see it."""
        if not self.sees(item.project_id):
            raise NotFound(f"{item.id} belongs to an isolated project, which is open only from its own folder.")
        return item

    def item(self, reference: str) -> Item:
        """Return the item with this id or id prefix, if the caller may see it."""
        return self.checked(items.one(self.store.graph, reference))

    def project(self, reference: str | None) -> str | None:
        """The id of the project with this name or id, for an optional `project` argument."""
        project_id = self.store.projects.id_of(reference)
        if not self.sees(project_id):
            raise SoulgraphError(f"The project {reference} is isolated: it is open only from its own folder.")
        return project_id

    @property
    def is_confined(self) -> bool:
        """Whether the caller is an agent in an isolated project, whose words must not reach any other."""
        return self.caller.is_agent and self.here in self.store.projects.isolated()

    def destination(self, wanted: Place | None) -> Place | None:
        """Return the place in which to store what the caller writes for `wanted`. None stands for all projects.

        A confined caller always writes to its own project, and is refused if it names another.
        """
        if not self.is_confined:
            return wanted
        if wanted and self.store.projects.id_at(wanted) != self.here:
            self.refuse_if_confined(f"a memory for {wanted.name}")
        return self.caller.place

    def refuse_if_confined(self, what: str) -> None:
        if self.is_confined:
            raise SoulgraphError(
                f"Nothing was changed: this project is isolated, and {what} is shown in others. "
                "Use `save` to keep it in this project."
            )
