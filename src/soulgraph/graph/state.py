"""A key-value store of small JSON values, such as a worker's position. It is in the graph, and holds no one's words."""

import threading
from typing import Any

import orjson

from soulgraph.graph.connection import Graph


class State:
    """The State nodes, with a copy in memory. Reads use the copy, and writes go to the graph first."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lock = threading.Lock()  # so that a reload cannot undo a write
        self.reload()

    def reload(self) -> None:
        with self._lock:
            rows = self._graph.query("MATCH (s:State) RETURN s.uuid AS key, s.value AS value")
            self._values: dict[str, str] = {row["key"]: row["value"] for row in rows}

    def get(self, key: str, default: Any = None) -> Any:
        found = self._values.get(key)
        return default if found is None else orjson.loads(found)

    def set(self, key: str, value: Any) -> None:
        encoded = orjson.dumps(value).decode()
        if self._values.get(key) != encoded:
            with self._lock:
                self._graph.query("MERGE (s:State {uuid: $key}) SET s.value = $value", key=key, value=encoded)
                self._values[key] = encoded

    def delete(self, key: str) -> None:
        with self._lock:
            self._graph.query("MATCH (s:State {uuid: $key}) DELETE s", key=key)
            self._values.pop(key, None)

    def starting_with(self, prefix: str) -> list[str]:
        return [key for key in list(self._values) if key.startswith(prefix)]
