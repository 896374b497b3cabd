from soulgraph.graph import signals


def read(store, *types, **filters):
    """The stored signals of these types, or all of them, oldest first."""
    return signals.select(store.graph, types, **filters)
