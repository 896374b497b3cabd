"""Connecting to the embedded database or to a server, and naming what is wrong if that fails."""

from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

import redis

from soulgraph.config.sections import NEO4J_SCHEMES
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.graph.clients import GRAPH_NAME, NO_ANSWER, UNUSABLE, WRONG_PASSWORD, DatabaseClient
from soulgraph.graph.falkor import FalkorClient


def open_database(target: Path | str) -> DatabaseClient:
    """Connect to a socket, or to a URL whose path names the graph (FalkorDB) or the database (Neo4j)."""
    if isinstance(target, Path):
        return FalkorClient(f"unix://{quote(str(target))}")
    url = urlsplit(target)
    if url.scheme in NEO4J_SCHEMES:
        from soulgraph.graph.neo4j_server import Neo4jClient

        return Neo4jClient(url)
    return _open_falkordb(url, f"The FalkorDB server at {url.netloc.rpartition('@')[2]}")


def _open_falkordb(url: SplitResult, server: str) -> DatabaseClient:
    name = unquote(url.path.strip("/"))
    try:
        return FalkorClient(url._replace(path="").geturl(), GRAPH_NAME if name in ("", "0") else name)
    except redis.AuthenticationError:
        raise SoulgraphError(WRONG_PASSWORD.format(server)) from None
    except (redis.ConnectionError, redis.TimeoutError, redis.InvalidResponse, OSError):
        raise Unavailable(NO_ANSWER.format(server)) from None
    except redis.ResponseError as error:
        why = "it is Redis without the FalkorDB module" if "unknown command" in str(error) else str(error)[:200]
        raise SoulgraphError(UNUSABLE.format(server, why)) from None
