"""Connecting to the embedded database or to a server, and naming what is wrong if that fails."""

from pathlib import Path
from urllib.parse import SplitResult, quote, unquote, urlsplit

import redis

from soulgraph.config.sections import NEO4J_SCHEMES
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.graph.clients import GRAPH_NAME, DatabaseClient
from soulgraph.graph.falkor import FalkorClient

WRONG_PASSWORD = "{} refuses the user or password. Correct them in database.url."
NO_ANSWER = "{} does not answer. Start it, or correct database.url."
UNUSABLE = "{} cannot be used: {}. Correct database.url."


def open_database(target: Path | str) -> DatabaseClient:
    """Connect to a socket, or to a URL whose path names the graph (FalkorDB) or the database (Neo4j)."""
    if isinstance(target, Path):
        return FalkorClient(f"unix://{quote(str(target))}")
    url = urlsplit(target)
    address = url.netloc.rpartition("@")[2]
    if url.scheme in NEO4J_SCHEMES:
        return _open_neo4j(url, f"The Neo4j server at {address}")
    return _open_falkordb(url, f"The FalkorDB server at {address}")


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


def _open_neo4j(url: SplitResult, server: str) -> DatabaseClient:
    from neo4j.exceptions import AuthError, ClientError, DriverError

    from soulgraph.graph.neo4j_server import Neo4jClient

    try:
        return Neo4jClient(url)
    except AuthError:
        raise SoulgraphError(WRONG_PASSWORD.format(server)) from None
    except (DriverError, OSError):
        raise Unavailable(NO_ANSWER.format(server)) from None
    except ClientError as error:
        raise SoulgraphError(UNUSABLE.format(server, str(error)[:200])) from None
