"""The base class of everything that the store keeps in memory beside the graph. docs/architecture.md lists them."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from soulgraph.store.store import Store


class Cached:
    """`store.cached(SomeClass)` makes one instance on first use, and returns the same one from then on.

    All instances are dropped by `Store.reload`, such as after a `forget` or a failed write. So a subclass holds
    only what it can load again or do without, and callers ask the store each time and keep no reference.
    """

    def __init__(self, store: "Store") -> None:
        pass
