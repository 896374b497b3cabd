"""Graphiti's driver, with all four groups in one graph."""

import os

os.environ.setdefault("PYTHON_DOTENV_DISABLED", "1")  # Graphiti would load any .env above the working directory

from pathlib import Path  # noqa: E402
from typing import Self  # noqa: E402

from falkordb.asyncio import FalkorDB  # noqa: E402
from graphiti_core.driver.driver import GraphDriver  # noqa: E402
from graphiti_core.driver.falkordb_driver import FalkorDriver  # noqa: E402
from graphiti_core.graph_queries import get_fulltext_indices, get_range_indices  # noqa: E402

GRAPH_NAME = "soulgraph"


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


async def connect(target: Path | str) -> GraphDriver:
    """A driver for the embedded database's socket, or for a server's URL, with Graphiti's indexes in place."""
    if isinstance(target, str):
        from soulgraph.graph.servers import open_server

        return await open_server(target)
    driver = SoulgraphDriver(falkor_db=FalkorDB(unix_socket_path=str(target)), database=GRAPH_NAME)
    if driver._init_task:
        await driver._init_task
    return driver
