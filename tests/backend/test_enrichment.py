"""Graphiti's own extraction, with scripted answers."""

import re

import pytest
from support.browsed import assert_copies_agree
from support.history import DAY, START, session, write_messages
from support.reader import answering, fact

from soulgraph.core.times import iso
from soulgraph.llm.graphiti import open_graphiti


def extracted(prompt):
    """A fact for each episode that says what the ledger is kept in."""
    turns = re.findall(r"user: (.*)", prompt)
    said = [(n, match[1]) for n, turn in enumerate(turns) if (match := re.search(r"use (\w+) for the ledger", turn))]
    return {
        "extracted_entities": [{"name": name, "entity_type_id": 2} for name in ("ledger", *(tool for _, tool in said))],
        "edges": [
            {"source_entity_name": "ledger", "target_entity_name": tool, "relation_type": "STORED_IN"}
            | {"fact": f"The ledger is stored in {tool}", "episode_indices": [n]}
            for n, tool in said
        ],
    }


@pytest.fixture
def app(model, with_model):
    model.answers["CombinedExtraction"] = extracted
    model.answers["EdgeDuplicate"] = lambda prompt: {"duplicate_facts": [], "contradicted_facts": [0]}
    return with_model(extraction=True)


def say(app, name, text, **where):
    app.store.add(session(name, text, "Done.", "thanks, what time is it?", **where))
    app.ask("reflect")
    assert app.ask("model_run")["queue"]["problem"] is None


def facts(app):
    assert_copies_agree(app.store.graph)
    events = app.ask("timeline", entity="ledger")["events"]
    return [
        (e["project"], e["text"].split()[-1], e["invalid_at"], e["evidence"]) for e in events if e["event"] == "fact"
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_later_fact_closes_an_earlier_one_of_its_own_project_only(app, model, order):
    for name, tool, day in [("a", "mysql", 0), ("b", "postgres", 5)][::order]:
        say(app, name, f"we'll use {tool} for the ledger", day=day)
    say(app, "c", "we'll use sqlite for the ledger", day=9, project="blog")
    assert facts(app) == [
        ("shop", "mysql", iso(START + 5 * DAY), ["a/0"]),
        ("shop", "postgres", None, ["b/0"]),
        ("blog", "sqlite", None, ["c/0"]),
    ]
    assert model.asked.count("EdgeDuplicate") == 1
    extractions = str([one for one, name in zip(model.requests, model.asked, strict=True) if "Extraction" in name])
    assert "what time is it" not in extractions and "A library, framework" in extractions
    names = [row["name"] for row in app.store.graph.query("MATCH (n:Entity) RETURN n.name AS name")]
    assert [name for name in names if "postgres" in name.lower()] == ["PostgreSQL"]
    found = app.store.graph.run(open_graphiti(app.store).search("where is the ledger stored"))
    assert "The ledger is stored in postgres" in [edge.fact for edge in found]
    assert [episode["source_id"] for episode in app.ask("episodes", project="blog")] == ["c/0", "c/1", "c/2"]


def test_a_repeated_fact_gains_evidence(app):
    say(app, "a", "we'll use mysql for the ledger")
    say(app, "b", "we've decided to use mysql for the ledger", day=1)
    assert facts(app) == [("shop", "mysql", None, ["a/0", "b/0"])]


def test_a_failure_that_graphiti_swallows_still_fails_the_job(app, model):
    model.answers["BatchEdgeTimestamps"] = lambda prompt: "nonsense"
    app.store.add(session("a", "we'll use mysql for the ledger"))
    app.ask("reflect")
    assert app.ask("model_run")["queue"]["waiting"] == 1
    assert model.asked.count("BatchEdgeTimestamps") == 1 and facts(app) == []


def test_only_redacted_text_is_sent(app, model, scratch):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    said = session("a", f"we'll use mysql for the ledger, the token is {secret} <private>marzipan</private>")
    app.ask("import", paths=[str(write_messages(scratch / "m.jsonl", said))])
    app.ask("reflect")
    app.ask("model_run")
    assert "for the ledger" in model.sent and secret not in model.sent and "marzipan" not in model.sent


def test_forgetting_an_episode_takes_the_facts_and_entities_that_rest_on_it(app):
    say(app, "a", "we'll use mysql for the ledger")
    say(app, "b", "we'll use quuxbase for the ledger", day=1)
    assert facts(app)[0][2] is not None
    app.ask("forget", id=app.ask("episodes")[3]["id"], confirm=True)
    everything = app.store.graph.query("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)")
    assert "quuxbase" not in str(everything).lower()
    assert facts(app) == [("shop", "mysql", None, ["a/0"])]


def test_an_episode_forgotten_while_the_model_reads_it_leaves_nothing(app, model):
    def forgetting(prompt):
        app.ask("forget", id=app.ask("episodes")[0]["id"], confirm=True)
        return extracted(prompt)

    model.answers["CombinedExtraction"] = forgetting
    say(app, "a", "we'll use quuxbase for the ledger")
    assert "CombinedExtraction" in model.asked
    everything = app.store.graph.query("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)")
    assert "quuxbase" not in str(everything).lower()


def test_forgetting_does_not_trust_the_models_citations(app, model):
    def miscited(prompt):
        answer = extracted(prompt)
        return answer | {"edges": [edge | {"episode_indices": [0]} for edge in answer["edges"]]}

    model.answers["CombinedExtraction"] = miscited
    decisions = (fact(f"Use {tool}", f"use {tool}", op="decision") for tool in ("mysql", "quuxbase"))
    model.answers["ConversationAnswer"] = answering(*decisions)
    app.store.add(session("a", "we'll use mysql for the ledger"))
    say(app, "b", "we'll use quuxbase for the ledger", day=1)
    assert [evidence for *_, evidence in facts(app)] == [["a/0"], ["a/0"]]
    app.ask("forget", id=app.ask("episodes")[1]["id"], confirm=True)
    everything = app.store.graph.query("MATCH (n) OPTIONAL MATCH (n)-[e]->() RETURN properties(n), properties(e)")
    assert "quuxbase" not in str(everything).lower()
    app.ask("model_run")
    assert facts(app) == [("shop", "mysql", None, ["a/0"])]
