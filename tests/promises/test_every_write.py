"""A failure at any write ends in the same graph as a clean run, and so does building it step by step."""

import json
import logging
import os
import re
import shutil
from contextlib import suppress
from itertools import count

import pytest
from support.history import DAY, START, session
from support.reader import add, answering, fact, operation

from soulgraph.config.sections import EmbeddingSettings
from soulgraph.core.errors import NotFound
from soulgraph.core.messages import Action
from soulgraph.core.paths import Home
from soulgraph.graph import transfer
from soulgraph.graph.connection import Graph
from soulgraph.graph.embedded import EmbeddedDatabase
from soulgraph.graph.transfer import EMBEDDINGS
from soulgraph.index.models import make_embedder

NOW = START + 9 * DAY
NPM = "no, don't use npm here, use pnpm"
HISTORY = [
    *session(
        "a",
        "add lodash to src/cart.py",
        "Ran npm install.",
        NPM,
        "Switched.",
        "we'll use Postgres for orders in src/db.py",
        "OK.",
    ),
    *session("b", "add zod", "Ran npm install.", NPM, "Switched.", "the replica listens on port 6644", "Noted.", day=1),
    *session("c", "we're switching the database from Postgres to SQLite", "Moved.", day=2),
    *session("d", "From now on always use tabs.", "OK.", project="blog", day=3),
    *session("e", "From now on never use tabs.", "OK.", project="blog", day=4),
]
ACTIONS = [Action("install", "a", START + 1, "Bash", command="npm install lodash", outcome="ok")]
ANSWER = answering(
    operation("correction", NPM),
    add("Use pnpm, not npm.", NPM),
    fact("The replica listens on port 6644", "listens on port 6644", subject="replica"),
    fact("Use Postgres for orders", "use Postgres for orders", op="decision", subject="orders", value="Postgres"),
    operation("summary", "add zod", text="Added zod with pnpm."),
)
# Where the workers have got to. It differs with the numbers that a failed write has spent.
POSITIONS = ("cursor:", "erasure:", "forgetting:last", "model:")


def graph_of(store):
    found = []
    for record in transfer.records(store.graph):
        if not record["properties"].get("uuid", "").startswith(POSITIONS):
            record["properties"].pop("seq", None)
            record["properties"] |= {name: hash(tuple(record["properties"].get(name, ()))) for name in EMBEDDINGS}
            found.append(json.dumps(record, sort_keys=True))
    return sorted(found)


def differences(wanted, found):
    return [f"lacks {one}" for one in wanted if one not in found] + [f"has {one}" for one in found if one not in wanted]


def import_history(app):
    app.store.add(HISTORY, ACTIONS)


def reflect(app):
    app.ask("reflect")


def learn(app):
    app.ask("agree_to_reading")
    for project in app.ask("projects"):
        while app.ask("read_next", project_id=project["id"]):
            pass
    app.ask("reflect")


def forget(app):
    app.ask("forget", session="b", confirm=True)


STAGES = [import_history, reflect, learn, forget]


class Faults:
    """Counts each write to the database and to a file, and fails at the chosen one."""

    def __init__(self, monkeypatch):
        self.plan(None)
        query, fsync = Graph.query, os.fsync

        def faulty_query(graph, cypher, /, **params):
            if not re.search(r"\b(MERGE|CREATE|SET|DELETE)\b", cypher) or not self._is_due():
                return query(graph, cypher, **params)
            if self.answer_is_lost:
                query(graph, cypher, **params)
            return graph.run(self._fail())

        def faulty_fsync(descriptor):
            if self._is_due():
                raise OSError("a planned fault")
            fsync(descriptor)

        monkeypatch.setattr(Graph, "query", faulty_query)
        monkeypatch.setattr(os, "fsync", faulty_fsync)

    def plan(self, at, *, is_fatal=False, answer_is_lost=False):
        """`is_fatal`: all later writes fail too. `answer_is_lost`: the database does the write all the same."""
        self.at, self.is_fatal, self.answer_is_lost, self.writes = at, is_fatal, answer_is_lost, 0

    def _is_due(self):
        self.writes += 1
        return self.at is not None and (self.writes >= self.at if self.is_fatal else self.writes == self.at)

    async def _fail(self):
        raise OSError("a planned fault")


@pytest.fixture
def restart(open_app, model, monkeypatch):
    """Opens a new daemon's insides. The database and the model stay, since they are slow to start."""
    home = Home()
    home.create()
    database = EmbeddedDatabase(home.database, home.socket("db.sock"))
    monkeypatch.setattr("soulgraph.store.store.EmbeddedDatabase", lambda *_: database)
    monkeypatch.setattr(database, "stop", lambda: None)
    embedder = make_embedder(EmbeddingSettings())
    monkeypatch.setattr("soulgraph.index.index.make_embedder", lambda _: embedder)
    monkeypatch.setattr(logging.getLogger("soulgraph"), "level", logging.CRITICAL)
    model.answers["ConversationAnswer"] = ANSWER

    def open_again():
        app = open_app(model.settings | {"model.background": False})
        app.store.clock = lambda: NOW
        return app

    yield open_again
    EmbeddedDatabase.stop(database)


def saved(app, scratch):
    """Returns what puts the graph and the home's other files back as they are now."""
    graph, home = app.store.graph, app.store.home
    records, last_seq = list(transfer.records(graph)), graph.last_seq
    shutil.copytree(home.index, scratch / "index")

    def put_back(app):
        graph = app.store.graph
        graph.query("MATCH (n) WHERE NOT n:Meta DETACH DELETE n")
        graph.query("MATCH (m:Meta) SET m.last_seq = $seq", seq=last_seq)
        transfer.write_nodes(graph, [one for one in records if "node" in one])
        transfer.write_edges(graph, [one for one in records if "edge" in one])
        for folder in (home.index, home.root / "soul"):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(scratch / "index", home.index)

    return put_back


@pytest.mark.parametrize("fault", ["the daemon is killed", "the daemon lives on"])
@pytest.mark.parametrize("stage", STAGES)
def test_a_fault_at_any_write_ends_in_the_graph_of_a_clean_run(restart, scratch, monkeypatch, stage, fault):
    app = restart()
    for earlier in STAGES[: STAGES.index(stage)]:
        earlier(app)
    put_back, faults = saved(app, scratch), Faults(monkeypatch)
    put_back(app)
    stage(app := restart())
    clean, differing = graph_of(app.store), {}

    for at in count(1):
        put_back(app)
        app = restart()
        faults.plan(
            at, is_fatal=fault == "the daemon is killed", answer_is_lost=fault != "the daemon is killed" and at % 2
        )
        with suppress(Exception):
            stage(app)
        if faults.writes < at:
            break
        faults.plan(None)
        app = restart() if fault == "the daemon is killed" else app
        with suppress(NotFound):  # a `forget` that was finished finds its session gone
            stage(app)
        if (found := graph_of(app.store)) != clean or app.ask("mend_index"):
            differing[at] = differences(clean, found) or ["the index disagrees, or an edge is doubled"]
    assert at > 5
    assert not differing, "\n".join(f"write {at}: {line}" for at, lines in differing.items() for line in lines)


def test_building_step_by_step_equals_building_from_scratch(restart, scratch):
    app = restart()
    put_back = saved(app, scratch)
    import_history(app)
    reflect(app)
    at_once = graph_of(app.store)

    put_back(app)
    app = restart()
    for message in HISTORY:
        app.store.add([message], [one for one in ACTIONS if message.at >= one.at])
        reflect(app)
    assert not (found := differences(at_once, graph_of(app.store))), "\n".join(found)
