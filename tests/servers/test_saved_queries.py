"""The graph as people see it in a graph browser, and as Graphiti's own code reads it."""

from dataclasses import replace

from click.testing import CliRunner
from support.browsed import assert_copies_agree
from support.history import DAY, START, session
from support.reader import fact, read

from soulgraph.cli.commands import browse
from soulgraph.core.messages import Action, Place
from soulgraph.core.times import iso
from soulgraph.graph import episodes, saved_queries, texts, transfer
from soulgraph.llm.graphiti import open_graphiti
from soulgraph.store.transfer import Restorer

SHOP = Place("shop", "/home/me/code/shop")
NPM = ["No, don't use npm here. Use pnpm.", "wrong, I told you to use pnpm, not npm", "Stop using npm! Use pnpm."]
# Decisions as they are stored: a heading, and then the person's words.
MYSQL, POSTGRES = "MySQL (database): Use MySQL for orders", "PostgreSQL (database): Use PostgreSQL for orders"
SQLITE, REDIS = "SQLite (database): Use SQLite for drafts", "Redis (cache): Use Redis for the cache"


def words(decision):
    return decision.partition(": ")[2]


def decide(app, day, decision, project, **more):
    app.store.clock = lambda: START + day * DAY
    return app.ask("record_decision", text=words(decision), project=project, **more)["id"]


def fill(app):
    """Returns the rule that was learned, approved and guarded."""
    for day, (correction, file) in enumerate(zip(NPM, ["src/cart.ts", "src/cart.ts", "src/pay.ts"], strict=True)):
        said = session(f"s{day}", "add a package", "I ran npm install.", correction, "Done.", project=SHOP, day=day)
        edit = Action(f"edit{day}", f"s{day}", said[0].at + 1, "Edit", path=f"{SHOP.path}/{file}", new="// by npm")
        app.store.add([replace(one, cwd=SHOP.path) for one in said], [edit])
    app.store.add(session("tabs", "Indent it", "Indented.", "No, use spaces, not tabs.", project="blog", day=3))
    decide(app, 5, POSTGRES, "shop", replaces=decide(app, 4, MYSQL, "shop"))
    decide(app, 6, SQLITE, "blog")
    decide(app, 7, REDIS, "blog")
    app.ask("reflect")
    (rule,) = [one for one in app.ask("principles") if one["status"] == "mature"]
    app.ask("accept_guard", principle=rule["id"], form="command: npm")
    app.ask("guards_fired", firings=[{"id": rule["id"], "verdict": "denied", "detail": "npm i"}], session="s")
    return next(one for one in app.ask("principles") if one["id"] == rule["id"])


def test_each_saved_query_gives_the_right_rows(open_app, database_url):
    app = open_app({"database.url": database_url})
    rule, graph, queries = fill(app), app.store.graph, saved_queries.by_title()
    assert len(queries) == 12

    def rows(title, *edit):
        query = queries.pop(title)
        return [tuple(row.values()) for row in graph.query(query.replace(*edit) if edit else query)]

    def drawn(title, *paths):
        """The captions along each path. The query runs as it is, and again with the paths turned into captions."""
        query = queries.pop(f"{title} (picture)")
        captions = ", ".join(f"[n IN nodes({path}) | n.name] AS names_in_{path}" for path in paths)
        found = graph.query(f"{query.rpartition('RETURN')[0]} RETURN {captions}")
        assert len(graph.query(query)) == len(found)
        return {tuple(names) for row in found for names in row.values() if names}

    def on(day):
        return iso(START + day * DAY)

    text, (tabs,) = rule["text"], [one for one in app.ask("principles") if one["status"] == "candidate"]
    assert rows("Rules in force, with their evidence") == [(text, "rule", rule["confidence"], "project", "shop", NPM)]
    assert {(path[0], path[-1]) for path in drawn("How the strongest rules were learned", "path")} == {
        (text, said) for said in NPM
    }
    assert rows("Candidates that are closest to becoming rules") == [
        (tabs["text"], tabs["confidence"], "blog", tabs["id"])
    ]
    assert rows("Guards, and how often each was broken") == [(text, "shop", "active", "command: npm\n", 1, on(7))]
    assert rows("One topic's decisions across projects") == [
        ("blog", "confirmed", on(6), None, SQLITE),
        ("shop", "confirmed", on(4), on(5), MYSQL),
        ("shop", "confirmed", on(5), None, POSTGRES),
    ]
    now = graph.query(queries["The decisions that held on a day"])
    assert [row["decision"] for row in now][:3] == [REDIS, SQLITE, POSTGRES]
    assert sorted(row["decision"] for row in now) == sorted(one["text"] for one in app.ask("decisions"))
    assert rows("The decisions that held on a day", "2100-01-01", on(5)[:10])[0] == ("shop", "database", on(4), MYSQL)
    assert rows("What replaced what") == [("decision", "shop", on(5), MYSQL, POSTGRES)]
    assert drawn("Decisions that changed, with what was said", "history", "said") == {
        (POSTGRES, MYSQL),
        (POSTGRES, words(POSTGRES)),
        (MYSQL, words(MYSQL)),
    }
    assert rows("The most corrected files") == [
        ("shop", "src/cart.ts", 2, [NPM[1], NPM[0]]),
        ("shop", "src/pay.ts", 1, [NPM[2]]),
    ]
    corrections = [(one["project"], one["category"] or "other") for one in app.ask("corrections")]
    assert len(corrections) == 4
    assert set(rows("What you correct most, by project")) == {(*key, corrections.count(key)) for key in corrections}
    files = drawn("The files with the most memories", "path")
    assert files >= {("src/cart.ts", NPM[0]), ("src/cart.ts", NPM[1]), ("src/pay.ts", NPM[2])}
    assert {file for file, _ in files} == {"src/cart.ts", "src/pay.ts"}
    assert drawn("The end of the latest conversation, and what it mentions", "path") == {
        ("Indent it", "Indented."),
        ("Indented.", "No, use spaces, not tabs."),
    }
    assert not queries


def test_browse_prints_the_queries_without_a_daemon(scratch):
    printed = CliRunner().invoke(browse.command, ["--queries"]).output
    assert printed.startswith("// Rules in force") and printed.count(";\n") == 12
    assert not list(scratch.rglob("daemon.lock"))


def test_a_projects_name_follows_a_rename_a_merge_and_a_forget(open_app, database_url):
    app = open_app({"database.url": database_url})
    fill(app)
    graph, projects = app.store.graph, app.store.projects

    def named():
        assert_copies_agree(graph)
        return {record["properties"].get("project") for record in transfer.records(graph)} - {None}

    assert named() == {"shop", "blog"}
    projects.save(replace(projects.named("shop"), name="zorblat"))
    assert named() == {"zorblat", "blog"}
    assert not any(app.ask("forget", query="zorblat")["counts"].values())  # nobody said it
    app.ask("merge_projects", source="zorblat", target="blog", confirm=True)
    assert named() == {"blog"} == {episode["project"] for episode in app.ask("episodes", limit=0)}
    app.ask("forget", project="blog", confirm=True)
    assert named() == set()


def test_an_import_into_a_memory_that_has_part_of_it_keeps_this_side_right(app):
    fill(app)
    graph = app.store.graph
    export = list(transfer.records(graph))
    texts.delete(graph, texts.FACT, [one["properties"]["uuid"] for one in export if one.get("edge") == texts.FACT])
    app.store.remove(one["id"] for one in app.ask("decisions", history=True))
    app.store.projects.save(replace(app.store.projects.named("shop"), name="store"))
    app.store.cached(Restorer).add([*export, {transfer.END: True}], [])
    assert_copies_agree(graph)
    assert graph.query("MATCH (d:Decision {project: 'store'})-[:SAID_IN]->(e) WHERE size(e.entity_edges) > 0 RETURN 1")


def test_graphiti_finds_an_episodes_facts_as_they_come_and_go(open_app, database_url):
    app = open_app({"database.url": database_url})
    graph, graphiti = app.store.graph, open_graphiti(app.store)
    said = session("s", "the replica listens on port 6644, and the cache on port 7001")
    app.store.add(said)

    def facts_of(episode_id):
        assert_copies_agree(graph)
        found = graph.run(graphiti.get_nodes_and_edges_by_episode([episode_id]))
        return {edge.fact: edge for edge in found.edges}

    assert facts_of(said[0].id) == {}
    replica, cache = "The replica listens on port 6644", "The cache listens on port 7001"
    read(app, fact(replica, "port 6644", subject="replica"), fact(cache, "port 7001", subject="cache"), project="shop")
    found = facts_of(said[0].id)
    assert found.keys() == {replica, cache}
    app.store.put(replace(episode, read="turn") for episode in episodes.select(graph))  # which rewrites its node
    app.ask("edit_memory", id=found[cache].uuid, text="The cache listens on port 7002")
    assert facts_of(said[0].id).keys() == {replica, "The cache listens on port 7002"}
    app.ask("undo")
    app.ask("forget", id=found[replica].uuid, confirm=True)
    assert facts_of(said[0].id).keys() == {cache}

    old = decide(app, 1, MYSQL, "shop")
    decide(app, 2, POSTGRES, "shop", replaces=old)
    (source,) = app.ask("fetch", id=old)["evidence"]
    assert facts_of(source["id"])[MYSQL].invalid_at.timestamp() == START + 2 * DAY

    for removed in ("edge", "entity"):
        triplet = {
            "source": ("api", None),
            "relation": "CALLS",
            "target": (removed, None),
            "fact": f"Calls {removed}",
        }
        (edge,) = app.ask("graphiti_triplet", group="raw", **triplet)["edges"]
        assert facts_of(edge["episodes"][0]).keys() == {triplet["fact"]}
        if removed == "edge":
            app.ask("graphiti_delete_edge", uuid=edge["uuid"])
        else:
            texts.delete(graph, "Entity", [edge["target_node_uuid"]])
        assert facts_of(edge["episodes"][0]) == {}
