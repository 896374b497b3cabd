"""Decisions through the daemon's ops, on the real database."""

import asyncio
from dataclasses import replace

import pytest
from graphiti_core import Graphiti
from mcp import Client
from support.history import DAY, START, session

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Place
from soulgraph.core.times import iso
from soulgraph.graph import items
from soulgraph.graph.driver import connect
from soulgraph.llm.graphiti import BackendClient, CosineRanker, IndexEmbedder
from soulgraph.mcp_server.server import build
from soulgraph.reflection.decisions import detect, listing

MYSQL = session("a", "we'll use mysql for the user service because ops runs it", "Done.")
POSTGRES = session("b", "we're switching the user service to postgres, we need jsonb", "Done.", day=10)
QUESTION = "Which database did we choose for the user service, why, and is that still true?"


def tell(app, *sessions):
    for messages in sessions:
        app.store.add(messages)
        app.ask("reflect")
    return app.ask("decisions", history=True)


def choices(app, **filters):
    return [decision["choice"] for decision in app.ask("decisions", **filters)]


def at_day(app, day):
    app.store.clock = lambda: START + day * DAY


def test_the_question_gets_a_dated_cited_answer(app):
    old, new, _ = tell(app, MYSQL, POSTGRES, session("c", "let's go with sentry for error tracking", day=11))
    assert app.ask("decisions", query=QUESTION) == [new]
    assert (new["choice"], new["reason"], new["evidence"]) == ("postgres", "we need jsonb", ["b/0"])
    assert (new["status"], new["replaces"][0]["id"]) == ("inferred", old["id"])
    assert (old["valid_at"], old["invalid_at"]) == (iso(START), iso(START + 10 * DAY))
    assert listing.note(items.one(app.store.graph, new["id"])) == "inferred; replaced mysql"
    assert choices(app, query="MySQL") == choices(app, query="db") == choices(app, query="PostgreSQL") == ["postgres"]
    assert choices(app, query="the weather in Paris") == []
    (then,) = app.ask("decisions", as_of=iso(START + DAY), history=True)
    assert (then["choice"], then["invalid_at"], then["replaced_by"]) == ("mysql", None, None)


def test_order_and_pace_of_arrival_change_nothing(open_app, monkeypatch, scratch):
    offer = "Options for the cache:\n1. Redis\n2. Memcached\nWhich do you want?"
    said = [*MYSQL, *POSTGRES, *session("c", "it is slow", offer, "let's do 2", "Done.", day=4)]
    whole = tell(open_app(), said)
    assert [decision["choice"] for decision in whole] == ["mysql", "Memcached", "postgres"]
    assert (whole[1]["alternative"], whole[1]["evidence"]) == ("Redis", ["c/2", "c/1"])
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    assert tell(open_app(), *([message] for message in reversed(said))) == whole


def test_a_repeat_adds_evidence(app):
    (only,) = tell(app, MYSQL, session("b", "we're sticking with mysql", day=2))
    assert (only["valid_at"], only["evidence"]) == (iso(START), ["a/0", "b/0"])
    assert app.ask("decisions", as_of=iso(START + DAY))[0]["evidence"] == ["a/0"]


def test_projects_that_chose_differently(app):
    shop, blog = tell(app, MYSQL, session("b", "let's use sqlite for the database", project="blog", day=1))
    assert shop["invalid_at"] is None
    assert [(other["project"], other["choice"]) for other in shop["elsewhere"]] == [("blog", "SQLite")]
    app.store.projects.save(replace(app.store.projects.named("blog"), isolated=True))
    assert [decision["elsewhere"] for decision in app.ask("decisions", for_agent=True)] == [[]]
    assert choices(app, project="blog", for_agent=True, place=Place("blog")) == ["sqlite"]


def test_an_inferred_decision_only_flags_a_confirmed_one(app):
    (old,) = tell(app, MYSQL)
    at_day(app, 1)
    assert app.ask("judge_decision", id=old["id"][:8], verdict="confirm")["status"] == "confirmed"
    old, new = tell(app, POSTGRES)
    assert (old["invalid_at"], old["conflicts"], new["conflicts"]) == (None, [new["id"]], [old["id"]])
    assert app.ask("decisions", as_of=iso(START + 60))[0]["status"] == "inferred"
    at_day(app, 11)
    app.ask("judge_decision", id=new["id"], verdict="confirm")
    assert [(one["choice"], one["conflicts"]) for one in app.ask("decisions")] == [("postgres", [])]


def test_changes_by_hand_survive_reflection(app):
    old, new = tell(app, MYSQL, POSTGRES)
    at_day(app, 11)
    app.ask("judge_decision", id=old["id"], verdict="reopen")
    assert choices(app) == ["mysql", "postgres"]
    at_day(app, 13)
    assert app.ask("judge_decision", id=old["id"], verdict="close")["invalid_at"] == iso(START + 13 * DAY)
    app.ask("judge_decision", id=new["id"], verdict="dismiss")
    app.store.state.delete("cursor:stated decisions")
    assert [one["choice"] for one in tell(app, [])] == ["mysql"]
    app.ask("judge_decision", id=new["id"], verdict="reopen")
    fixed = app.ask("record_decision", text="Use CockroachDB for the user service", corrects=new["id"], by="user")
    assert (fixed["valid_at"], fixed["status"], fixed["project"]) == (new["valid_at"], "confirmed", "shop")
    assert [one["choice"] for one in tell(app, [])] == ["mysql", "CockroachDB"]
    with pytest.raises(SoulgraphError, match="not a decision"):
        app.ask("judge_decision", id=MYSQL[0].id, verdict="confirm")


def test_the_agents_record_confirms_the_decision(app):
    at_day(app, 0.002)

    async def record():
        async with Client(build(app.ask)) as client:
            told = {"text": "Keep user accounts in MySQL", "choice": "MySQL", "reason": "ops already runs it"}
            await client.call_tool("record_decision", told | {"project": "shop"})
            return (await client.call_tool("decisions", {"query": "database"})).structured_content["decisions"]

    tell(app, MYSQL)
    (only,) = asyncio.run(record())
    assert (only["status"], only["evidence"][0], only["invalid_at"]) == ("confirmed", "a/0", None)
    assert only["text"].endswith("Keep user accounts in MySQL, because ops already runs it")


def test_a_recorded_decision_is_redacted_and_can_name_what_it_ends(app):
    (old,) = tell(app, MYSQL)
    at_day(app, 1)
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    new = app.ask("record_decision", text="Outsource accounts", reason=f"see {secret}", replaces=old["id"])
    del new["step"]
    assert app.ask("decisions") == [new] and new["project"] == "shop"
    assert secret not in str(app.ask("episodes")) + str(new)


def test_an_answer_counts_if_it_picks_an_option_about_the_product(app):
    asked = "Where do uploads go?\n- S3 (Recommended): durable\n- Local disk: simple\n\nCommit now?\n- Yes\n- No\n"
    asked += "\nWhich format?\n- PNG\n- WebP\n"
    answers = "Where do uploads go? → S3 (Recommended)\nCommit now? → Yes\nWhich format? → whichever is smaller"
    said = zip(session("a", "go", asked, answers), ("prompt", "question", "answer"), strict=True)
    (answer,) = tell(app, [replace(message, via=via) for message, via in said])
    assert (answer["choice"], answer["alternative"], answer["evidence"]) == ("S3", "Local disk", ["a/2", "a/1"])


def test_an_upgrade_drops_old_guesses_and_keeps_what_the_person_judged(app):
    said = session("a", "fix the footer", "Done.", "tidy the header", "Done.", MYSQL[0].text)
    (plain,) = tell(app, said)
    template = items.one(app.store.graph, plain["id"])
    guess = {"how": "agent", "firm": False, "confidence": 0.4, "heading_length": 0, "fingerprint": "old", "topic": None}
    guesses = [
        replace(
            template,
            id=detect.decision_id(one.id),
            text=f"A guess from {one.source_id}",
            at=one.at,
            sources=(one.id,),
            **guess | {"choice": one.source_id, "subject": ""},
        )
        for one in said
    ]
    app.store.put(guesses)
    at_day(app, 1)
    for position, verdict in ((1, "confirm"), (2, "close"), (4, "confirm")):
        app.ask("judge_decision", id=guesses[position].id, verdict=verdict)
    before = app.ask("decisions", history=True)
    app.store.state.set("cursor:decisions", app.store.state.get("cursor:stated decisions"))
    app.store.state.delete("cursor:stated decisions")
    assert tell(app, []) == [before[1], before[2], before[4]]


def test_decision_records(app, scratch):
    records = {
        "0001": "# 1. Queue\n\nDate: 2026-01-05\n\nStatus: Superseded by 2\n\n## Decision\n\nWe will use RabbitMQ.",
        "0002": "---\nstatus: accepted\ndate: 2026-02-01\n---\n# Message broker\n\n## Considered Options\n\n* Kafka\n"
        '* NATS\n\n## Decision Outcome\n\nChosen option: "Kafka", because we must replay events.',
        "0003": "# 3. Cache\n\nStatus: Proposed\n\n## Decision\n\nWe will use Redis for the cache.",
        "0004": "# 4. Search\n\nStatus: On hold\n\n## Decision\n\nWe will use Solr for search.",
        "template": '# {title}\n\n## Decision Outcome\n\nChosen option: "{name of an option}", because {why}.',
    }
    (scratch / "shop" / ".git").mkdir(parents=True)
    for name, text in records.items():
        (scratch / "shop" / f"{name}.md").write_text(text)
    app.ask("import", paths=[str(scratch / "shop")])
    old, new = tell(app, [])
    assert (old["choice"], old["replaced_by"]) == ("RabbitMQ", new["id"])
    expected = ("Kafka", "NATS", "we must replay events", "confirmed")
    assert (new["choice"], new["alternative"], new["reason"], new["status"]) == expected


def test_an_accepted_record_is_neither_closed_nor_merged_by_another(app, scratch):
    (scratch / "shop" / ".git").mkdir(parents=True)
    for month, choice in enumerate(("Kafka", "Kafka", "NATS"), 1):
        text = f"# {month}. Queue\n\nDate: 2026-0{month}-05\n\n## Decision\n\nWe will use {choice} for the queue."
        (scratch / "shop" / f"{month}.md").write_text(text)
    app.ask("import", paths=[str(scratch / "shop")])
    assert [one["invalid_at"] for one in tell(app, [])] == [None] * 3


@pytest.mark.parametrize("forgotten", ["the old", "the new"])
def test_forgetting_leaves_no_word_and_mends_the_timeline(app, forgotten):
    first = session("a", "we'll use zanzibarquux for billing, see zanzibarquux.py")
    second = session("b", "we're switching billing to wobblepay", day=1)
    tell(app, first, second)
    word, left = ("zanzibarquux", "wobblepay") if forgotten == "the old" else ("wobblepay", "zanzibarquux")
    app.ask("forget", id=(first if forgotten == "the old" else second)[0].id, confirm=True)
    everything = app.store.graph.query("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)")
    assert word not in str(everything) and choices(app) == [left]


def test_export_and_import_keep_decisions_and_facts(open_app, monkeypatch, scratch):
    app = open_app()
    old, _ = tell(app, MYSQL, POSTGRES)
    at_day(app, 11)
    app.ask("judge_decision", id=old["id"], verdict="confirm")
    before = app.ask("decisions", history=True)
    with (scratch / "export").open("wb") as file:
        while page := app.ask("dump", name="all", offset=file.tell()):
            file.write(page.encode())
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    app.ask("import", paths=[str(scratch / "export")])
    assert tell(app, []) == before
    assert [len(edge.fact_embedding) for edge in graphiti_search(app, "user service")] == [384, 384]


def graphiti_search(app, query):
    async def search():
        embedder = app.store.index.embedder
        clients = {"embedder": IndexEmbedder(embedder), "cross_encoder": CosineRanker(embedder)}
        graphiti = Graphiti(
            graph_driver=await connect(app.store.database.socket), llm_client=BackendClient(None), **clients
        )
        try:
            edges = await graphiti.search(query, group_ids=["raw"])
            for edge in edges:
                await edge.load_fact_embedding(graphiti.driver)
                ends = await graphiti.nodes.entity.get_by_uuids([edge.source_node_uuid, edge.target_node_uuid])
                edge.attributes["ends"] = {node.name for node in ends}
            return sorted(edges, key=lambda edge: edge.valid_at)
        finally:
            await graphiti.close()

    return asyncio.run(search())


def test_graphiti_finds_a_decision_with_its_interval(app):
    old, new = tell(app, MYSQL, POSTGRES)
    edges = graphiti_search(app, "which database for the user service?")
    assert [
        (edge.uuid, edge.valid_at.timestamp(), edge.invalid_at and edge.invalid_at.timestamp()) for edge in edges
    ] == [
        (old["id"], START, START + 10 * DAY),
        (new["id"], START + 10 * DAY, None),
    ]
    assert (edges[1].attributes["ends"], edges[1].episodes) == ({"user service", "PostgreSQL"}, [POSTGRES[0].id])
    assert edges[1].fact_embedding == pytest.approx(app.store.index.embedder.embed([new["text"]])[0], abs=1e-3)


def test_the_commands(product):
    first = product.ask("decisions", "--record", "Use Redis for the cache \x1b[31m", "--project", "shop")
    product.run("decisions", "--record", "Use Memcached for the cache", "--project", "blog")
    shown = product.run("decisions", "cache", "--differing").stdout
    assert "elsewhere: Memcached in blog" in shown and "confirmed" in shown and "\x1b" not in shown
    assert product.ask("decisions", "--close", first["id"])["invalid_at"]
    assert "Use Redis for the cache" in product.run("timeline", "redis").stdout
    assert "No model is set up" in product.run("model").stdout
    for wrong in (["--as-of", "soon"], ["--project", "nowhere"], ["--confirm", "x", "--close", "y"], ["--record", " "]):
        done = product.run("decisions", *wrong, check=False)
        assert done.returncode and "Traceback" not in done.stderr
