"""Every query that a test sends in process is kept, and at the end of the run a real Neo4j is asked to plan it.

Most tests run on the embedded database. This finds the Cypher in them that only FalkorDB accepts.
"""

import json
import re

import pytest
from neo4j.exceptions import Neo4jError

from soulgraph.core.ids import make_id
from support.neo4j_server import cache_folder

ABOUT_INDEXES = re.compile(r"db\.indexes|db\.idx|\bINDEX ")  # such a query is written for one database


def neo4j_errors(queries, start_neo4j):
    """For a mapping of queries to their parameters: what Neo4j objects to, by query."""
    # Starting Neo4j and planning take a while, so the queries that have passed are noted beside its jars.
    passed = cache_folder() / "passed"
    passed.mkdir(exist_ok=True)
    errors = {}
    for query, params in queries.items():
        note = passed / make_id(query, *(f"{name} {type(value)}" for name, value in sorted(params.items())))
        if not note.exists():
            try:
                # Vectors are the one thing that the code writes differently for each database.
                start_neo4j().query(f"EXPLAIN {query.replace('vecf32(', '(')}", **params)
                note.touch()
            except (Neo4jError, TypeError, ValueError) as error:  # the last two: a value that cannot be sent
                errors[query] = str(error)
    return errors


@pytest.fixture(scope="session", autouse=True)
def all_cypher_suits_neo4j(start_neo4j):
    from soulgraph.graph.connection import Graph

    sent, query = {}, Graph.query

    def recorded(graph, cypher, /, **params):
        result = query(graph, cypher, **params)
        if not graph.is_neo4j and not ABOUT_INDEXES.search(cypher):
            sent.setdefault(cypher, params)
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "query", recorded)
        yield
    errors = neo4j_errors(dict(sent), start_neo4j)
    assert not errors, f"Neo4j refuses {len(errors)} of {len(sent)} queries:\n{json.dumps(errors, indent=1)}"
