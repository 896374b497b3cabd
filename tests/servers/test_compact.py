"""The short form of the tools that an agent gets, beside the whole form that a program gets."""

import json
import time

import jsonschema
import pytest
from ingest.kit import Claude, write
from support.history import session
from support.servers import Tools
from support.shop import Shop

from soulgraph.mcp_server.server import OWN_TOOLS, build

LONG = "The ledger query had no index. " * 40


@pytest.fixture
def program(app):
    app.store.add(session("s", "why is the export slow? always add an index first", LONG, "thanks"))
    app.store.embed_pending()
    return Tools(build(app.ask, ["soulgraph", "graphiti"]))


@pytest.fixture
def agent(program):
    return Tools(program.server, client="claude-code")


def test_an_agent_is_offered_every_tool_and_argument_in_a_plain_schema(program, agent, app):
    whole, short = program.listed(), agent.listed()
    assert set(OWN_TOOLS) == set(Tools(build(app.ask)).listed())
    for name, tool in whole.items():
        schema = short[name].input_schema
        assert schema["properties"].keys() == tool.input_schema["properties"].keys()
        assert schema.get("required") == tool.input_schema.get("required")
        assert short[name].annotations.destructive_hint == tool.annotations.destructive_hint
        if name in OWN_TOOLS:
            assert "$ref" not in json.dumps(schema) and "anyOf" not in json.dumps(schema)
        else:
            assert short[name] == tool
    assert short["record"].meta == whole["record"].meta


def test_a_record_that_fits_the_short_schema_is_applied_and_an_incomplete_one_is_told_why(
    agent, app, scratch, monkeypatch
):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(Shop(app, scratch / "till").root))
    said = Claude(cwd=str(scratch / "till"), start=time.time() - 5).user("always add an index first")
    app.ask("import", paths=[str(write(scratch / "s1.jsonl", said.records))])
    add = {"op": "add", "evidence": [{"quote": "always add an index first"}], "text": "Add an index first."}
    complete = {"operations": [add | {"strength": "lasting", "harmless": True}]}
    jsonschema.validate(complete, agent.listed()["record"].input_schema)
    assert "strength" in agent.record(operations=[add])["refused"][0]
    assert agent.record(**complete)["recorded"]


def test_short_results_lead_on_to_the_whole_text_and_programs_lose_no_field(program, agent):
    question = next(one for one in program.search(query="export slow")["results"] if one["role"] == "user")
    assert {"group", "session", "source_id", "kind"} <= program.fetch(id=question["id"])["after"][0].keys()
    answer = agent.fetch(id=question["id"])["after"][0]
    assert answer.keys() == {"id", "role", "text", "next_offset"}
    assert answer["text"] + agent.fetch(id=answer["id"], offset=answer["next_offset"])["item"]["text"] == LONG

    walked = agent.walk(start=question["id"])
    assert f"{question['id'][:10]} NEXT {answer['id']}" in walked["edges"]
    assert all(agent.walk(start=node["id"])["nodes"] for node in walked["nodes"])
    assert agent.status()["episodes"] == program.status()["episodes"] == 3


def test_an_ended_decision_says_so_in_the_short_form(agent):
    old = agent.record_decision(text="Store orders in MySQL.", project="shop")
    agent.record_decision(text="Store orders in Postgres.", project="shop", replaces=old["id"])
    found = agent.decisions(history=True)
    assert found["project"] == "shop"
    assert {one["text"].partition(": ")[2]: "invalid_at" in one for one in found["decisions"]} == {
        "Store orders in MySQL.": True,
        "Store orders in Postgres.": False,
    }


def test_the_syntax_of_a_guard_is_given_on_request(agent):
    assert "require:" in agent.draft_guard(rule="Never use yarn.", guard="")["syntax"]
