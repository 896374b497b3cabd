"""What only Neo4j can get wrong: it runs writes side by side, plans its own queries, and stops without soulgraph."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.history import session, write_messages, write_transcript
from support.product import eventually
from support.reader import add, answering
from support.servers import TOKEN, free_port

from soulgraph.config.settings import save_settings
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.graph import forgetting
from soulgraph.graph.connection import Graph

FACT = "We moved the invoice queue from RabbitMQ to NATS JetStream because redelivery kept duplicating invoices."
QUESTION = "why did the invoice queue leave RabbitMQ?"
NPM = {"tool_name": "Bash", "tool_input": {"command": "npm install left-pad"}}
WRITERS = 8


def at_once(work):
    """Run `work(number)` on several threads, which all start at the same moment."""
    barrier = threading.Barrier(WRITERS)

    def run(number):
        barrier.wait()
        return work(number)

    with ThreadPoolExecutor(WRITERS) as pool:
        return list(pool.map(run, range(WRITERS)))


def test_writers_at_the_same_moment_double_no_node_and_only_one_gets_each_seq(neo4j_url, neo4j_server):
    Graph(neo4j_url).close()
    neo4j_server.wipe()
    graphs = at_once(lambda _: Graph(neo4j_url))
    assert len({graph.store_id for graph in graphs}) == 1

    at_once(lambda number: forgetting.mark(graphs[number], map(str, range(200))))
    assert neo4j_server.query("MATCH (n:Forgotten) RETURN count(n) AS n") == [{"n": 200}]

    def claim(number):
        try:
            with graphs[number].reserve_seqs(1) as seqs:
                return next(seqs)
        except SoulgraphError as error:
            assert "Another soulgraph" in str(error)

    for seq in range(1, 30):
        assert [won for won in at_once(claim) if won] == [seq]
        for graph in graphs:
            graph.last_seq = seq
    for graph in graphs:
        graph.close()


def test_a_plain_index_gives_way_to_a_constraint_and_nodes_already_doubled_are_reported(neo4j_url, neo4j_server):
    constraints = "SHOW CONSTRAINTS YIELD name, labelsOrTypes WHERE labelsOrTypes = ['Entity']"
    for row in neo4j_server.query(constraints):
        neo4j_server.query(f"DROP CONSTRAINT {row['name']}")
    graphitis = "CREATE INDEX entity_uuid IF NOT EXISTS FOR (n:Entity) ON (n.uuid)"
    neo4j_server.query(graphitis)
    neo4j_server.query("CREATE (:Entity {uuid: 'twin'}), (:Entity {uuid: 'twin'})")
    with closing(Graph(neo4j_url)) as graph:
        assert "Entity nodes that share a uuid" in str(graph.client.warnings)
    neo4j_server.wipe()
    with closing(Graph(neo4j_url)) as graph:
        assert graph.client.warnings == []
    neo4j_server.query(graphitis)  # as Graphiti's own driver does when it connects
    assert len(neo4j_server.query(constraints)) == 1


def test_a_wrong_password_or_database_is_named(neo4j_url):
    with pytest.raises(SoulgraphError, match="refuses the user or password") as refused:
        Graph(neo4j_url.replace("word", "wrong"))
    assert "wrong" not in str(refused.value)
    with pytest.raises(SoulgraphError, match="cannot be used.*elsewhere.*Correct database.url"):
        Graph(f"{neo4j_url}/elsewhere")
    with closing(Graph(neo4j_url.replace("bolt:", "neo4j:"))) as routed:
        assert routed.query("RETURN 1 AS n") == [{"n": 1}]


def test_a_name_too_long_for_an_index_is_refused_with_the_cause(open_app, neo4j_url):
    store = open_app({"database.url": neo4j_url}).store
    with pytest.raises(SoulgraphError, match="more than 8 KB"):
        store.add(session("语" * 4000, FACT))
    assert store.add(session("short", FACT))["episodes"] == 1


def test_a_server_killed_during_an_import_loses_and_doubles_nothing(product, scratch, neo4j_url, neo4j_server):
    product.home.create()
    save_settings(product.home, {"database.url": neo4j_url})
    hook = write_transcript(scratch / "shop", "queue", FACT, "Understood.") | {"session_id": "new"}
    product.call("import", paths=[])
    product.call("accept_guard", principle=product.call("add_principle", text="Use pnpm, never npm.")["id"])
    said = [one for n in range(30) for one in session(f"s{n}", *(f"step {k} of {n}" for k in range(50)), day=n)]
    file = write_messages(scratch / "messages.jsonl", said)
    graph = Graph(neo4j_url)
    count = "MATCH (n:Episodic) RETURN count(n) AS n"

    with ThreadPoolExecutor() as pool:
        importing = pool.submit(product.run, "import", file, check=False)
        eventually(lambda: graph.query(count)[0]["n"] > 2)
        saved = product.call("save", text="The staging bucket is called tern-7.")
        acknowledged = graph.query(count)[0]["n"]
        neo4j_server.kill()
    try:
        assert importing.result().returncode and "Neo4j server at 127.0.0.1" in importing.result().stderr
        with pytest.raises(Unavailable, match="does not answer"), graph.reserve_seqs(10**6):
            pass
        assert graph.last_seq < 10**6
        told = [product.hook("UserPromptSubmit", **hook, prompt=QUESTION) for _ in range(2)]
        assert str(told).count("does not answer") == 1 and told[1] == {}
        assert product.hook("PreToolUse", **hook, **NPM)["hookSpecificOutput"]["permissionDecision"] == "deny"
    finally:
        neo4j_server.start()

    assert acknowledged <= graph.query(count)[0]["n"] < len(said)
    assert "tern-7" in product.call("fetch", id=saved["id"])["item"]["text"]
    product.run("import", file)
    assert graph.query(count) == [{"n": len(said) + 3}]
    assert graph.query("MATCH ()-[e:NEXT]->() RETURN count(e) AS n") == [{"n": 30 * 49 + 1}]
    assert product.call("status")["index"]["items"] == len(said) + 4  # the rule too
    assert "JetStream" in str(product.hook("UserPromptSubmit", **hook, prompt=QUESTION))
    graph.close()


def test_the_whole_loop_from_two_devices(machines, model, neo4j_url, neo4j_server):
    server, laptop, desktop = machines
    server.home.create()
    save_settings(server.home, model.settings | {"model.background": False, "database.url": neo4j_url})
    rule = add("Use pnpm, never npm.", "pnpm for us, not npm", guard="command: npm")
    model.answers["ConversationAnswer"] = answering(rule)
    laptop.clone("shop", "git@git.example:acme/shop.git")
    desktop.clone("shop-checkout", "https://git.example/acme/shop")

    def run(machine, *args):
        done = machine.run(*args, SOULGRAPH_TOKEN=TOKEN)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with server.serving(port := free_port()):
        for device in (laptop, desktop):
            run(device, "connect", f"http://127.0.0.1:{port}")
        laptop.talk("one", FACT, "Understood.", "it is pnpm for us, not npm", "Noted.")
        run(laptop, "import")
        assert "Use pnpm, never npm." in run(laptop, "learn", "--yes")
        (learned,) = [one for one in desktop.call("principles") if one["text"] == "Use pnpm, never npm."]
        run(desktop, "guards", "accept", learned["id"], "--yes")
        assert '"deny"' in desktop.hook("PreToolUse", **NPM)
        assert "JetStream" in run(desktop, "recall", QUESTION, "--project", "shop")
        run(desktop, "forget", "--query", "JetStream", "--yes")
        run(laptop, "import", "--again")
        assert "JetStream" not in run(laptop, "search", QUESTION)
    stored = str(neo4j_server.query("MATCH (n) RETURN properties(n)")).lower()
    assert "pnpm for us" in stored and "jetstream" not in stored
