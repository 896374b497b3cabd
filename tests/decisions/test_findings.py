"""Decisions, facts and lessons derived from a model's findings, which are built by hand here."""

from dataclasses import replace

import pytest
from support.history import DAY, START, session

from soulgraph.core.errors import NotFound
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place
from soulgraph.core.times import iso
from soulgraph.graph import episodes, items
from soulgraph.reflection import knowledge
from soulgraph.reflection.decisions import decision_sync
from soulgraph.reflection.findings import Findings, Knowledge, Quote, Retirement


def catch_up(app, project_id, episode_ids=()):
    with app.store.reflecting:
        decision_sync.reread(app.store, project_id, episode_ids)
        knowledge.sync(app.store, project_id)


def find(app, day, text, action="decision", said="hm, whatever works", **more):
    """Store a prompt, and a finding that a model made in it."""
    (message,) = session(f"s{day}", said, day=day)
    app.store.add([message])
    app.ask("reflect")
    (episode,) = episodes.by_id(app.store.graph, [message.id])
    quote = Quote(episode=episode.id, words=said, at=episode.at, session=episode.session)
    common = {"reading": "r", "route": "agent", "text": text, "at": episode.at, "project_id": episode.project_id}
    if action == "retire":
        finding = Retirement(id=make_id(text), quotes=(quote,), **common, **more)
    else:
        ends = {"item": make_id("item", text), "subject": "invoices", "object": text.split()[-1].strip(".")}
        finding = Knowledge(id=make_id(text), quotes=(quote,), action=action, **common, **ends | more)
    app.store.cached(Findings).add([finding])
    app.store.put([replace(episode, read="whole")])
    catch_up(app, episode.project_id, [episode.id])
    return finding


def undo(app, finding):
    app.store.cached(Findings).remove([finding])
    read = episodes.by_id(app.store.graph, finding.sources)
    app.store.put(replace(episode, read="undone") for episode in read)
    catch_up(app, finding.project_id, finding.sources)


def spans(app):
    return [(one["choice"], one["invalid_at"]) for one in app.ask("decisions", history=True)]


def edges(app):
    cypher = """MATCH (a)-[e:RELATES_TO]->(b) RETURN a.name AS a, e.name AS name, b.name AS b,
        e.invalid_at IS NOT NULL AS ended ORDER BY e.valid_at"""
    return [tuple(row.values()) for row in app.store.graph.query(cypher)]


def everything(app):
    return str(app.store.graph.query("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)"))


def on(day):
    return iso(START + day * DAY)


def test_a_finding_takes_the_place_of_the_local_guess_until_it_is_undone(app):
    text = "Invoices are kept in PostgreSQL."
    finding = find(app, 0, text, said="let's use postgres for billing", reason="it is there", alternative="files")
    (one,) = app.ask("decisions")
    assert (one["id"], one["text"], one["session"], one["evidence"]) == (finding.item, text, "s0", ["s0/0"])
    assert (one["how"], one["status"], one["confidence"]) == ("read", "inferred", None)
    assert (one["subject"], one["alternative"], one["reason"]) == ("invoices", "files", "it is there")
    assert [said.id for said in items.neighbours(app.store.graph, finding.item, "SAID_IN")] == list(finding.sources)
    assert edges(app) == [("invoices", "DECIDED", "PostgreSQL", False)]
    assert app.ask("timeline", entity="invoices")["mentions"] == {"shop": 1}
    before = items.one(app.store.graph, finding.item), edges(app)
    catch_up(app, finding.project_id, finding.sources)
    app.store.revisit(["s0"])
    app.ask("reflect")
    assert (items.one(app.store.graph, finding.item), edges(app)) == before and app.ask("decisions") == [one]
    undo(app, finding)
    assert [one["how"] for one in app.ask("decisions")] == ["stated"] and text not in everything(app)


def test_a_guess_that_the_person_confirmed_outlasts_the_reading(app):
    said = "let's use postgres for billing"
    app.store.add(session("s0", said))
    app.ask("reflect")
    kept = app.ask("judge_decision", id=app.ask("decisions")[0]["id"], verdict="confirm")
    find(app, 0, "Invoices are kept in PostgreSQL.", said=said)
    del kept["step"]
    assert kept in app.ask("decisions")


def test_a_read_decision_can_be_dismissed_and_reopened(app):
    finding = find(app, 0, "Invoices go through wobblepay.")
    before = app.ask("decisions")
    app.ask("judge_decision", id=finding.item, verdict="dismiss")
    catch_up(app, finding.project_id)
    assert (app.ask("decisions"), edges(app)) == ([], [])
    reopened = app.ask("judge_decision", id=finding.item[:8], verdict="reopen")
    del reopened["step"]
    assert [reopened] == before


def test_a_read_decision_closes_only_what_it_names(app):
    first = find(app, 0, "Billing uses MySQL.")
    find(app, 1, "Billing still uses MySQL.")
    find(app, 2, "Billing uses SQLite.")
    last = find(app, 3, "Billing uses MongoDB.", replaces=first.item)
    assert spans(app) == [("MySQL", on(3)), ("MySQL", None), ("SQLite", None), ("MongoDB", None)]
    assert [old.id for old in items.neighbours(app.store.graph, last.item, "SUPERSEDES")] == [first.item]
    app.store.add(session("later", "we're switching invoices from sqlite to postgres", day=4))
    app.ask("reflect")
    undo(app, last)
    assert spans(app) == [("MySQL", None), ("MySQL", None), ("SQLite", on(4)), ("postgres", None)]


def test_a_retirement_closes_a_decision_until_the_person_reopens_it(app):
    old = find(app, 0, "Billing uses MySQL.")
    retired = find(app, 2, "Billing is gone.", "retire", target=old.item)
    assert spans(app) == [("MySQL", on(2))] and edges(app)[0][3]
    app.ask("forget", id=retired.sources[0], confirm=True)
    assert spans(app) == [("MySQL", None)]
    find(app, 3, "Billing is gone for good.", "retire", target=old.item)
    assert app.ask("judge_decision", id=old.item, verdict="reopen")["invalid_at"] is None


def test_a_model_cannot_close_what_the_person_confirmed(app):
    old = find(app, 0, "Billing uses MySQL.")
    app.store.clock = lambda: START + DAY
    app.ask("judge_decision", id=old.item, verdict="confirm")
    new = find(app, 2, "Billing uses SQLite.", replaces=old.item)
    find(app, 3, "MySQL was switched off.", "retire", target=old.item)
    kept, _ = app.ask("decisions")
    assert (kept["conflicts"], kept["disputed"]) == ([new.item], "MySQL was switched off.")


def test_values_and_times_are_not_entities(app):
    find(app, 0, "Strict mode is on.", subject="strict mode", object="true")
    find(app, 1, "Dark mode waits.", "fact", subject="later", object="dark mode")
    app.ask("record_decision", text="Set caching to true", project="shop", subject="later")
    assert [(a, b) for a, _, b, _ in edges(app)] == [
        ("shop", "strict mode"),
        ("shop", "dark mode"),
        ("shop", "Set caching to true"),
    ]


@pytest.mark.parametrize("action", ["decision", "fact", "lesson"])
@pytest.mark.parametrize("through", ["item", "finding", "episode"])
def test_forgetting_leaves_no_word_and_reopens_what_was_replaced(app, action, through):
    old = find(app, 0, "Billing goes through wobblepay.", action)
    new = find(app, 1, "Billing goes through zanzibarquux.", action, replaces=old.item)
    app.ask("forget", id={"item": new.item, "finding": new.id, "episode": new.sources[0]}[through], confirm=True)
    assert "zanzibarquux" not in everything(app)
    assert items.one(app.store.graph, old.item).until is None and [edge[2:] for edge in edges(app)] == [
        ("wobblepay", False)
    ]


def test_facts_and_lessons_have_intervals_and_edges(app):
    old = find(app, 0, "Staging listens on port 8080.", "fact", subject="staging", object="port 8080")
    new = find(
        app, 1, "Staging listens on port 9090.", "fact", subject="staging", object="port 9090", replaces=old.item
    )
    lesson = find(app, 2, "If staging hangs, flush DNS.", "lesson", subject="staging hangs", object="flush DNS")
    retired = find(app, 3, "The resolver was fixed.", "retire", target=lesson.item)
    assert edges(app) == [
        ("staging", "STATED", "port 8080", True),
        ("staging", "STATED", "port 9090", False),
        ("staging hangs", "FIXED_BY", "flush DNS", True),
    ]
    stored = items.one(app.store.graph, old.item)
    assert (stored.kind, stored.until, stored.replaced_by) == ("fact", START + DAY, new.item)
    assert items.neighbours(app.store.graph, new.item, "SUPERSEDES") == [stored]
    told = [(one["event"], one["id"], one["invalid_at"]) for one in app.ask("timeline", entity="staging")["events"]]
    assert told == [("fact", old.item, on(1)), ("fact", new.item, None), ("lesson", lesson.item, on(3))]
    assert [one["invalid_at"] for one in app.ask("timeline", entity="staging", as_of=on(0.5))["events"]] == [None]
    undo(app, new)
    undo(app, retired)
    assert [edge[2:] for edge in edges(app)] == [("port 8080", False), ("flush DNS", False)]
    assert "port 9090" not in everything(app)


def test_isolation_hides_facts(app):
    find(app, 0, "Staging listens on port 8080.", "fact", subject="staging", object="port 8080")
    app.store.projects.save(replace(app.store.projects.named("shop"), isolated=True))
    assert app.ask("timeline", entity="staging", project="shop", for_agent=True, place=Place("shop"))["events"]
    with pytest.raises(NotFound):
        app.ask("timeline", entity="staging", for_agent=True)
