"""What any released format stored opens whole, from its database folder and from its export."""

import gzip
import json
import os
import shutil
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from itertools import count

import pytest
from support.browsed import assert_copies_agree
from support.fixture_memory import FORMATS, observed
from support.servers import FalkorServer

from soulgraph.core import progress
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.graph import connection, items, transfer
from soulgraph.graph.connection import FORMAT, Graph
from soulgraph.graph.embedded import EmbeddedDatabase
from soulgraph.graph.migration import stored_format
from soulgraph.graph.nodes import from_node
from soulgraph.store import backups, migration

FIRST = FORMATS / "1"


def exported(folder):
    return gzip.decompress((folder / "export.jsonl.gz").read_bytes())


def contents(graph):
    return sorted(json.dumps(record, sort_keys=True) for record in transfer.records(graph))


@pytest.mark.parametrize("source", ["database", "export"])
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_memory_opens_whole(open_app, scratch, number, source):
    folder = FORMATS / str(number)
    if source == "database":
        shutil.copytree(folder / "db", Home().database)
    app = open_app()
    if source == "export":
        (scratch / "export").write_bytes(exported(folder))
        assert app.send("import", paths=[scratch / "export"])["errors"] == []
    expected = json.loads((folder / "observed.json").read_text())
    assert all(expected.values()) and observed(app.ask) == expected
    assert_copies_agree(app.store.graph)
    cypher = "MATCH (p:Principle) WHERE p.status IN ['rule', 'rejected'] RETURN p.content, p.status"
    assert sorted(list(row.values()) for row in app.store.graph.query(cypher)) == expected["verdicts"]
    app.send("reflect")
    assert observed(app.ask) == expected
    assert "Fridays" in app.ask("search", query="when can we deploy to staging?")["results"][0]["text"]


@contextmanager
def opened(home):
    """The home's embedded database and graph, as they are."""
    database = EmbeddedDatabase(home.database, home.socket("db.sock"))
    try:
        with closing(Graph(database.socket)) as graph:
            yield graph, database
    finally:
        database.stop()


def home_of_format_1(folder):
    home = Home(folder)
    home.create()
    shutil.copytree(FIRST / "db", home.database)
    return home


def test_a_migration_changes_no_item_and_its_backup_gives_the_old_format_back(scratch):
    home = home_of_format_1(scratch / "home")
    with opened(home) as (graph, database):
        assert "Episodic" in [row["label"] for row in graph.query("CALL db.indexes() YIELD label")]
        before, old_items = contents(graph), items.by_seq(graph, items.all_seqs(graph))
        migration.bring_up_to_date(home, graph, database)
        assert items.by_seq(graph, items.all_seqs(graph)) == old_items
        assert not {"Episodic", "MENTIONS"} & {row["label"] for row in graph.query("CALL db.indexes() YIELD label")}
        (decision, *_) = graph.query("MATCH (d:Decision) RETURN properties(d) AS d")
        assert "status" not in json.loads(decision["d"]["data"])
        assert from_node(decision["d"] | {"status": "confirmed"}, {}).status == "confirmed"
        writes = graph.writes
        migration.bring_up_to_date(home, graph, database)
        assert graph.writes == writes
    (backup,) = backups.listed(home)
    backups.put_back(home, backup)
    with opened(home) as (graph, _):
        assert stored_format(graph) == 1 and contents(graph) == before


def test_a_migration_that_is_cut_short_at_any_write_is_finished_at_the_next_start(scratch, monkeypatch):
    with opened(home := home_of_format_1(scratch / "clean")) as (graph, database):
        old = contents(graph)
        migration.bring_up_to_date(home, graph, database)
        clean = contents(graph)

    query = Graph.query
    for allowed in count():

        def until_the_fault(graph, cypher, /, allowed=allowed, **params):
            if graph.writes == allowed:
                raise RuntimeError("a planned fault")
            return query(graph, cypher, **params)

        with opened(home := home_of_format_1(scratch / str(allowed))) as (graph, database):
            with monkeypatch.context() as patch, suppress(RuntimeError):
                patch.setattr(Graph, "query", until_the_fault)
                migration.bring_up_to_date(home, graph, database)
            is_complete = graph.writes < allowed
        with opened(home) as (graph, database):
            if contents(graph) != old:
                with monkeypatch.context() as patch, pytest.raises(SoulgraphError, match="format 2.*Upgrade"):
                    patch.setattr(connection, "FORMAT", 1)
                    Graph(database.socket)
            migration.bring_up_to_date(home, graph, database)
            assert contents(graph) == clean and len(backups.listed(home)) == 1
        if is_complete:
            break
    assert allowed > 5


def test_without_a_backup_nothing_is_migrated(scratch, monkeypatch):
    def no_space(_):
        raise OSError(28, "No space left on device")

    with opened(home := home_of_format_1(scratch / "home")) as (graph, database):
        monkeypatch.setattr(os, "fsync", no_space)
        with pytest.raises(SoulgraphError, match="No space left.*Nothing was changed"):
            migration.bring_up_to_date(home, graph, database)
        assert graph.writes == 0 and not list(home.backups.iterdir())


def test_a_command_that_waits_for_a_migration_is_told_its_progress(product, monkeypatch):
    home, noted, labels = home_of_format_1(Home().root), [], set()

    def killed(_):
        noted.append(home.start_progress.read_bytes())
        raise RuntimeError

    with opened(home) as (graph, database), pytest.raises(RuntimeError):
        monkeypatch.setattr("soulgraph.graph.entity_edges.add_all", killed)
        migration.bring_up_to_date(home, graph, database)
    home.start_progress.write_bytes(noted[0])  # a real migration of so little could end before the command looks
    with progress.listening(lambda label, *_: labels.add(label)):
        assert product.call("status")["format"] == FORMAT
    assert "Upgrading the memory" in labels and not home.start_progress.exists()


def store_as_format_1(url):
    """Write the first format's export to a server without changing any record."""
    records = [json.loads(line) for line in exported(FIRST).splitlines()[1:-1]]
    by_query = {}
    for record in records:
        kept = {name: value for name, value in record["properties"].items() if name not in transfer.EMBEDDINGS}
        kept |= {name: datetime.fromisoformat(kept[name]) for name in transfer.TIMES if name in kept}
        if "node" in record:
            by_query.setdefault(f"CREATE (n:{':'.join(record['node'])}) SET n = row", []).append(kept)
        else:
            (start, a), (end, b) = record["from"], record["to"]
            ends = f"MATCH (a:{start} {{uuid: row[0]}}) MATCH (b:{end} {{uuid: row[1]}})"
            by_query.setdefault(f"{ends} CREATE (a)-[e:{record['edge']}]->(b) SET e = row[2]", []).append([a, b, kept])
    with closing(Graph(url)) as graph:
        for cypher, rows in by_query.items():
            graph.query(f"UNWIND $rows AS row {cypher}", rows=rows)
        last_seq = max(record["properties"].get("seq", 0) for record in records)
        graph.query("MATCH (m:Meta) SET m.format = 1, m.last_seq = $last_seq", last_seq=last_seq)
        return contents(graph)


@pytest.fixture(params=["falkordb", "neo4j"])
def server_url(request, tmp_path):
    if request.param == "neo4j":
        yield request.getfixturevalue("neo4j_url")
    else:
        with FalkorServer(tmp_path) as server:
            yield server.url


def test_a_server_is_exported_before_it_is_migrated_and_forget_deletes_that_export(server_url, open_app):
    before = store_as_format_1(server_url)
    app = open_app({"database.url": server_url})
    assert observed(app.ask) == json.loads((FIRST / "observed.json").read_text())
    assert_copies_agree(app.store.graph)
    (export,) = Home().backups.iterdir()
    header, *records, end = map(json.loads, export.read_bytes().splitlines())
    assert (header[transfer.HEADER], end) == (1, {transfer.END: True})
    assert sorted(json.dumps(record, sort_keys=True) for record in records) == before
    app.ask("forget", query="Fridays", confirm=True)
    assert not list(Home().backups.iterdir())
