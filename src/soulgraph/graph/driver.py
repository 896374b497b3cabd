"""Graphiti's driver, with all four groups in one graph."""

import os

os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")  # Graphiti would load any .env above the working directory

import logging  # noqa: E402
from contextlib import closing  # noqa: E402
from pathlib import Path  # noqa: E402
from typing import Any, Self  # noqa: E402

from falkordb.asyncio import FalkorDB  # noqa: E402
from falkordb.asyncio.graph import AsyncGraph  # noqa: E402
from graphiti_core.driver.driver import GraphDriver  # noqa: E402
from graphiti_core.driver.falkordb_driver import FalkorDriver  # noqa: E402
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices  # noqa: E402

from soulgraph.graph.clients import GRAPH_NAME as GRAPH_NAME  # noqa: E402
from soulgraph.graph.servers import open_database  # noqa: E402

# Graphiti's driver logs the parameters of a failed query, and those are people's text.
logging.getLogger("graphiti_core").setLevel(logging.CRITICAL)


class SoulgraphDriver(FalkorDriver):
    """Pass this to `Graphiti(graph_driver=…)` to read a memory with Graphiti's own code.

    The stock driver keeps a graph per group, in which no principle could be linked to its evidence.
    """

    def clone(self, database: str) -> Self:
        return self

    async def build_indices_and_constraints(self, delete_existing: bool = False) -> None:
        for query in get_range_indices(self.provider) + get_fulltext_indices(self.provider):
            # The full-text index of episodes is rebuilt at every start, which takes ten times as long as the rest.
            if not ("fulltext" in query.lower() and "Episodic" in query):
                await self.execute_query(query)


class _PatientGraph(AsyncGraph):  # type: ignore[misc]
    """FalkorDB's graph client, which gives each query a timeout in place of the server's default."""

    def __init__(self, client: FalkorDB, name: str, timeout_ms: int) -> None:
        super().__init__(client, name)
        self._timeout_ms = timeout_ms

    async def query(self, q: str, params: dict[str, Any] | None = None, timeout: int | None = None) -> Any:
        return await super().query(q, params, timeout or self._timeout_ms)


class _PatientDriver(SoulgraphDriver):
    timeout_ms: int

    def _get_graph(self, graph_name: str | None) -> Any:
        return _PatientGraph(self.client, graph_name or self._database, self.timeout_ms)


async def open_falkordb(url: str, graph_name: str, timeout_ms: int, options: dict[str, Any]) -> GraphDriver:
    """Return a driver for a graph in FalkorDB, with Graphiti's indexes in place."""
    driver = _PatientDriver(falkor_db=FalkorDB.from_url(url, **options), database=graph_name)
    driver.timeout_ms = timeout_ms
    if driver._init_task:
        await driver._init_task
    return driver


async def connect(target: Path | str) -> GraphDriver:
    """Return a driver for the embedded database's socket, or for a server's URL."""
    with closing(open_database(target)) as client:
        return await client.graphiti_driver()
