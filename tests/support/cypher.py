"""Every query that a test sends in process is kept, and at the end of the run given to Neo4j's own parser and linter.

It is the only check of the Neo4j back end where no Neo4j server can run.
"""

import json
import subprocess
from datetime import datetime

import pytest

from soulgraph.core.ids import make_id
from support.claude import npm_package

LINT = """
const { lintCypherQuery } = require(process.argv[1]);
const queries = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(queries.map(([query, names]) => {
  const schema = { defaultLanguage: "CYPHER 5", parameters: Object.fromEntries(names.map((name) => [name, null])) };
  return lintCypherQuery(query, schema).diagnostics.filter((one) => one.severity === 1).map((one) => one.message);
})));
"""
PLAIN = (type(None), bool, int, float, str, datetime)


def neo4j_errors(queries):
    """For a mapping of queries to the names of their parameters: what Neo4j objects to, by query."""
    package = npm_package("@neo4j-cypher/language-support", "2.0.0-next.38") / "@neo4j-cypher/language-support"
    # The linter takes a tenth of a second for each query, so those that have passed are noted beside it.
    passed = package.parents[2] / "passed"
    passed.mkdir(exist_ok=True)
    notes = {query: passed / make_id(LINT, query, *sorted(names)) for query, names in queries.items()}
    new = [query for query, note in notes.items() if not note.exists()]
    if not new:
        return {}
    # Vectors are the one thing that the code writes differently for each database.
    asked = json.dumps([[query.replace("vecf32(", "("), sorted(queries[query])] for query in new])
    done = subprocess.run(["node", "-e", LINT, package], input=asked, capture_output=True, text=True, check=True)
    errors = {query: found for query, found in zip(new, json.loads(done.stdout), strict=True) if found}
    for query in set(new) - set(errors):
        notes[query].touch()
    return errors


def is_sendable(value):
    """Whether Neo4j's driver can send it. Long lists are alike throughout, so their start is enough."""
    if isinstance(value, dict):
        return all(isinstance(name, str) and is_sendable(inner) for name, inner in value.items())
    return all(map(is_sendable, value[:3])) if isinstance(value, list | tuple) else isinstance(value, PLAIN)


@pytest.fixture(scope="session", autouse=True)
def all_cypher_suits_neo4j():
    from soulgraph.graph.connection import Graph

    sent, unsendable, query = {}, {}, Graph.query

    def recorded(graph, cypher, /, **params):
        result = query(graph, cypher, **params)
        sent.setdefault(cypher, set(params))
        # The driver takes `params`, and names that end in an underscore, for options of its own.
        if bad := [name for name, v in params.items() if name == "params" or name[-1] == "_" or not is_sendable(v)]:
            unsendable[cypher] = [f"cannot send ${name}" for name in bad]
        return result

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Graph, "query", recorded)
        yield
    errors = unsendable | (neo4j_errors(dict(sent)) if sent else {})
    assert not errors, f"Neo4j would refuse {len(errors)} of {len(sent)} queries:\n{json.dumps(errors, indent=1)}"
