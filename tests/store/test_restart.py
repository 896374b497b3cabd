from support.history import session

from soulgraph.graph import transfer


def test_the_replayed_log_gives_the_same_graph(open_app):
    """Through late arrivals, closed facts with their vectors, and deletions whose ids are used again."""
    app = open_app()
    app.store.add(session("b", "we're switching the cache from Redis to Memcached", "Moved.", "never skip lint", day=5))
    app.send("reflect")
    first = session("a", "let's use Redis for the cache", "Done.", "thanks", "Welcome.")
    app.store.add(first[2:])
    app.store.add(first[:2])
    app.store.remove([first[2].id])
    app.store.add(session("c", "let's go with Postgres for the database", "Done.", day=6))
    app.send("reflect")
    before = list(transfer.records(app.store.graph))
    assert any(record["properties"].get("fact_embedding") for record in before)
    assert list(transfer.records(open_app().store.graph)) == before


def test_the_log_holds_neither_effects_nor_the_making_of_an_index(store):
    store.add(session("a", "hello", "hi"))
    store.graph.query("UNWIND range(1, 500000) AS n WITH sum(n) AS slow CREATE (:Probe {uuid: 'slow'})")
    log = b"".join(path.read_bytes() for path in store.home.database.rglob("*.incr.aof"))
    assert b":Probe" in log and b"CREATE INDEX" not in log and b"GRAPH.EFFECT" not in log
