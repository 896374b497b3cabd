"""The same behaviour on the embedded database, on FalkorDB and Neo4j servers, and on both in Docker, if it runs."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from support.cypher import neo4j_errors
from support.history import session
from support.product import eventually
from support.servers import FalkorServer, free_port

from soulgraph.config.settings import load_settings, save_settings
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.graph import profile, texts, transfer
from soulgraph.graph.connection import Graph
from soulgraph.install import doctor
from soulgraph.protocol.calls import Call

FACT = "We moved the invoice queue from RabbitMQ to NATS JetStream because redelivery kept duplicating invoices."
ODD = 'it\'s "quoted" \\ `ticks` $param {a: 1} }) DETACH DELETE n // 数据库 🙂\nsecond line'
CORRECTIONS = (
    "No, don't use npm here. Use pnpm.",
    "wrong, I told you to use pnpm, not npm",
    "Stop using npm! Use pnpm.",
)
COMPOSE = Path(__file__).parents[2] / "compose"
CONTAINERS = {
    "falkordb": (6379, {"REDIS_ARGS": "--requirepass a-password"}, "falkor://:a-password@{}:{}"),
    "neo4j": (7687, {"NEO4J_AUTH": "neo4j/a-password"}, "bolt://neo4j:a-password@{}:{}"),
}


def _opened(url):
    try:
        return Graph(url)
    except Unavailable:
        return None


@pytest.fixture(scope="module", params=["embedded", "tcp", "neo4j", *(f"docker-{name}" for name in CONTAINERS)])
def url(request, tmp_path_factory):
    if request.param == "embedded":
        yield None
    elif request.param == "tcp":
        with FalkorServer(tmp_path_factory.mktemp("falkordb")) as server:
            yield server.url
    elif request.param == "neo4j":
        yield request.getfixturevalue("neo4j_server").url
    else:
        if not (os.environ.get("DOCKER_HOST") or os.path.exists("/var/run/docker.sock")):
            pytest.skip("there is no Docker engine")
        from testcontainers.core.container import DockerContainer

        name = request.param.removeprefix("docker-")
        stack = yaml.safe_load((COMPOSE / f"{name}.yaml").read_text())
        port, env, template = CONTAINERS[name]
        with DockerContainer(stack["services"][name]["image"], env=env, ports=[port]) as container:
            found = template.format(container.get_container_host_ip(), container.get_exposed_port(port))
            eventually(lambda: _opened(found), 180).close()
            yield found


@pytest.fixture
def app(url, open_app):
    if url:
        graph = Graph(url)
        graph.query("MATCH (n) DETACH DELETE n")
        graph.close()
    return open_app({"database.url": url})


def fill(app):
    app.store.add(session("queue", FACT, "Understood.", ODD))
    for day, correction in enumerate(CORRECTIONS, 1):
        app.store.add(session(f"s{day}", "add a package", "I ran npm install.", correction, "Understood.", day=day))
    first = app.ask("record_decision", text="Use MySQL for orders", project="shop")
    app.ask("record_decision", text="Use PostgreSQL for orders", project="shop", replaces=first["id"])
    app.ask("reflect")


def known(app):
    return [app.ask("episodes", limit=0), app.ask("principles"), app.ask("decisions", history=True)]


def stored(app):
    """Every node and edge, without what each store numbers for itself."""
    records = (record for record in transfer.records(app.store.graph) if record.get("node") != ["State"])
    return sorted(json.dumps(one | {"properties": one["properties"] | {"seq": 0}}, sort_keys=True) for one in records)


def test_the_whole_loop_and_a_restart(app, open_app):
    fill(app)
    assert app.store.add(session("queue", FACT))["episodes"] == 0
    before = known(app)
    app = open_app()
    assert known(app) == before
    assert ODD in [episode["text"] for episode in before[0]]
    assert "JetStream" in app.ask("recall", query="why did the invoice queue leave RabbitMQ?")["context"]
    (principle,) = [one for one in before[1] if one["status"] == "mature"]
    assert len(app.ask("fetch", id=principle["id"])["evidence"]) == 3
    assert "PROMOTED_FROM" in str(app.ask("walk", start=principle["id"])["edges"])
    assert "PostgreSQL" in app.ask("decisions", query="orders")[0]["text"]
    assert "PostgreSQL" in str(app.ask("graphiti_facts", query="database for orders"))


def test_forgetting_leaves_nothing(app):
    fill(app)
    app.ask("forget", query="JetStream", confirm=True)
    assert "jetstream" not in str(list(transfer.records(app.store.graph))).lower()
    assert app.store.add(session("queue", FACT))["episodes"] == 0


def test_removing_two_properties_leaves_the_others(app):
    """Their order in a node matters to FalkorDB, and this is one that an export from Neo4j can have."""
    graph = app.store.graph
    for name in "ab":
        graph.query("CREATE (:Session {digest: '{}', session: $name, uuid: $name, digest_format: 2})", name=name)
    profile.drop_digests(graph, ["a", "a"])
    texts.change(graph, "Session", {"b": {"digest": None, "digest_format": None}})
    left = graph.query("MATCH (s:Session) RETURN properties(s) AS s ORDER BY s.session")
    assert [row["s"] for row in left] == [{"session": name, "uuid": name} for name in "ab"]


def test_many_readers_and_writers_at_once(app):
    def work(number):
        return app.ask("fetch", id=app.ask("save", text=f"note {number}")["id"])["item"]["text"]

    with ThreadPoolExecutor(40) as pool:
        assert list(pool.map(work, range(40))) == [f"note {number}" for number in range(40)]


def test_export_and_import_move_a_memory_there_and_back(app, scratch):
    def move(source, target, name):
        file, offset = scratch / f"{name}.jsonl", 0
        with file.open("wb") as out:
            while page := source.send("dump", name=name, offset=offset):
                offset += out.write(page.encode())
        assert not target.send("import", paths=[file])["errors"]

    first, last = (App(home, load_settings(home)) for home in (Home(scratch / "a"), Home(scratch / "b")))
    try:
        for one in (first, last):
            one.ask = type(app).ask.__get__(one)
        fill(first)
        move(first, app, "there")
        move(app, last, "back")
        assert known(first) == known(app) == known(last)
        assert stored(first) == stored(app) == stored(last)
    finally:
        first.close()
        last.close()


def test_the_check_of_every_query_tells_the_dialects_apart(start_neo4j):
    fine, falkordb_only = "MATCH (n {uuid: $id}) RETURN n", "MATCH (n) RETURN vec.cosineDistance(n.a, n.b)"
    assert list(neo4j_errors({fine: {"id": "a"}, falkordb_only: {}}, start_neo4j)) == [falkordb_only]


def test_a_servers_faults_are_named_without_its_password(tmp_path):
    with FalkorServer(tmp_path) as server:
        with pytest.raises(SoulgraphError, match="refuses the user or password") as refused:
            Graph(server.url.replace("word", "wrong"))
        graph = Graph(server.url + "/other-graph")
        assert server.client.execute_command("GRAPH.LIST") == [b"other-graph"]
        with pytest.raises(SoulgraphError, match="RESULTSET_SIZE -1"):
            graph.query("UNWIND range(0, 20000) AS n RETURN n")
    with pytest.raises(Unavailable):
        graph.query("RETURN 1 AS n")
    with server:
        assert graph.query("MATCH (m:Meta) RETURN m.store_id AS id") == [{"id": graph.store_id}]
        graph.close()
    assert "wrong" not in str(refused.value)

    (tmp_path / "redis").mkdir()
    with FalkorServer(tmp_path / "redis", options=None) as plain, pytest.raises(SoulgraphError, match="without the"):
        Graph(plain.url)
    for scheme in ("falkor", "bolt", "neo4j"):
        with pytest.raises(Unavailable, match=r"server at 127.0.0.1:\d+ does not answer"):
            Graph(f"{scheme}://user:hunter2@127.0.0.1:{free_port()}")


@pytest.mark.parametrize("bad", ["localhost:6379", "http://db", "falkor://:hunter2/x@db", "bolt://u:hunter2@db:port"])
def test_a_bad_url_is_refused_without_quoting_it(bad):
    with pytest.raises(SoulgraphError, match="database.url") as refused:
        save_settings(Home(), {"database.url": bad})
    assert "hunter2" not in str(refused.value)


def test_the_compose_files_settings_draw_no_warning(tmp_path):
    stack = yaml.safe_load((COMPOSE / "falkordb.yaml").read_text())
    with FalkorServer(tmp_path, stack["services"]["falkordb"]["environment"]["FALKORDB_ARGS"].split()) as server:
        graph = Graph(server.url)
        assert graph.client.warnings == []
        graph.close()


def test_a_second_home_cannot_write_to_the_same_database(tmp_path, open_app):
    with FalkorServer(tmp_path) as server:
        app = open_app({"database.url": server.url})
        save_settings(home := Home(tmp_path / "other"), {"database.url": server.url})
        other = App(home, load_settings(home))
        app.ask("save", text="first")
        assert [one.level for one in doctor.examine(Home(), Call(app.ask)) if one.subject == "database"] == [
            "warning"
        ] * 3  # the image's defaults
        with pytest.raises(SoulgraphError, match="soulgraph connect"):
            other.send("save", text="second")
        other.close()
        open_app({"database.url": None})
