import dataclasses
import json
import os

import httpx2
import pytest
from mcp import StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from support.claude import tool
from support.history import session
from support.product import COMMAND
from support.servers import BEARER, ToolFailed, Tools, http_server

from soulgraph.mcp_server.server import build

FACT = "We moved the invoice queue from RabbitMQ to NATS JetStream because redelivery kept duplicating invoices."
# Names are for ever: a change here breaks people's permission rules and prompts.
READING = {"search", "fetch", "walk", "decisions", "principles", "status", "learn"}
WRITING = {"save", "mark", "record", "record_decision", "record_correction", "draft_guard", "reflect"}
CONFIRMED = {"forget", "judge_principle"}


@pytest.fixture
def tools(app):
    return Tools(build(app.ask))


@pytest.fixture
def over_http(app):
    with http_server(app.ask) as http:

        def connect():
            client = httpx2.AsyncClient(headers=BEARER, trust_env=False, timeout=60)
            return streamable_http_client(f"{http.base_url}/mcp", http_client=client)

        yield connect


def test_the_default_tools_are_few_described_and_annotated(tools):
    listed = tools.listed()
    assert set(listed) == READING | WRITING | CONFIRMED
    assert {name for name, one in listed.items() if one.annotations.read_only_hint} == READING
    for name, one in listed.items():
        assert 20 < len(one.description) < 2000, name
        assert one.output_schema or name == "learn", name  # a task is plain text, which JSON would only make longer
        assert not {"agreed", "context"} & set(one.input_schema.get("properties", ())), name


def test_a_save_survives_a_kill_and_is_found_at_once_on_stdio(product):
    tools = Tools(StdioServerParameters(command=COMMAND, args=["mcp"], env=dict(os.environ), cwd=product.scratch))

    async def work(client):
        saved = await client.call_tool("save", {"text": FACT, "project": "my-shop"})
        for pid in (await client.call_tool("status", {})).structured_content["pids"]:
            os.kill(pid, 9)
        return saved.structured_content, (await client.call_tool("search", {"query": "RabbitMQ"})).structured_content

    saved, found = tools.use(work)
    assert [(item["id"], item["project"]) for item in found["results"]] == [(saved["id"], "my-shop")]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_over_http_forgetting_needs_the_persons_yes(over_http, mode):
    unable, declining, agreeing = (Tools(over_http, confirms=answer, mode=mode) for answer in (None, False, True))
    saved = unable.save(text=FACT)
    assert saved["project"] is None  # not the folder that the server runs in
    with pytest.raises(ToolFailed, match=f"soulgraph forget {saved['id']}"):
        unable.forget(id=saved["id"], agreed=None, confirm=True)
    with pytest.raises(ToolFailed, match="did not confirm"):
        declining.forget(id=saved["id"])
    assert unable.search(query="RabbitMQ")["results"][0]["id"] == saved["id"]
    assert agreeing.forget(id=saved["id"])["removed"]["episodes"] == 1
    assert FACT in agreeing.questions[0]
    assert unable.search(query="RabbitMQ")["results"] == []


def test_every_tool_works_over_http_where_there_is_no_folder(over_http, app):
    app.store.clock = lambda: session("s", "")[0].at + 600
    app.store.add(session("s", "add dayjs", "I ran npm install.", "No, always use pnpm here."))
    tools = Tools(over_http, confirms=True)
    rule = tools.record_correction(quote="always use pnpm here", rule="Use pnpm, never npm.")["principle"]
    assert tools.judge_principle(id=rule["id"], verdict="approve")
    assert [one["status"] for one in tools.principles(project="shop")["principles"]] == ["rule"]
    assert "principles" in tools.principles()
    assert tools.record_decision(text="Use PostgreSQL for orders")["id"] == tools.decisions()["decisions"][0]["id"]
    assert tools.reflect()["episodes"] == tools.status()["episodes"]


def test_the_clients_own_prompt_can_be_trusted_instead(open_app):
    tools = Tools(build(open_app({"mcp.client_confirms": True}).ask))
    assert tools.forget(id=tools.save(text="a note")["id"]) == {"removed": {"episodes": 1}}


def test_fetch_gives_the_turns_around_and_pages_a_long_text(tools, store):
    long = "word " * 5000
    store.add(turns := session("s", "first", "second", "third", long, "fifth"))
    found = tools.fetch(id=turns[2].id[:8], before=5, after=1)
    assert [turn["text"] for turn in (*found["before"], found["item"])] == ["first", "second", "third"]
    assert [turn["next_offset"] for turn in found["after"]] == [1200]
    start = tools.fetch(id=turns[3].id)["item"]
    assert start["text"] + tools.fetch(id=turns[3].id, offset=start["next_offset"])["item"]["text"] == long


def test_walk_starts_from_a_name_and_keeps_out_of_isolated_projects(tools, app):
    app.store.add(session("s", "Cache the prices in Redis.", "Done, in src/prices.py."))
    app.store.add(session("t", "Our secret plan needs Redis too.", project="private"))
    app.ask("reflect")
    assert "secret" in str(tools.walk(start="redis"))
    projects = app.store.projects
    projects.save(dataclasses.replace(projects.named("private"), isolated=True))
    walked = tools.walk(start="redis", depth=3, relations=["mentions", "NEXT"])
    assert [node["kind"] for node in walked["nodes"]] == ["entity", "episode", "episode", "entity"]
    assert "secret" not in str(walked) and not walked["truncated"]
    assert {edge[end] for edge in walked["edges"] for end in ("source", "target")} == {n["id"] for n in walked["nodes"]}
    assert tools.walk(start="redis", limit=1)["truncated"]


@pytest.mark.parametrize(
    "name, arguments, said",
    [
        ("fetch", {"id": "0123456789"}, "No memory has the id"),
        ("forget", {"id": "' OR 1=1"}, "No memory has the id"),
        ("walk", {"start": ""}, "Search first"),
        ("save", {"text": "  "}, "text"),
        ("save", {"text": "x", "group": "other"}, "topic_lab"),
        ("search", {"query": "x", "project": "nowhere"}, "No project is called"),
        ("search", {"query": "x", "as_of": "whenever"}, "ISO 8601"),
    ],
)
def test_bad_input_is_a_real_error_that_names_the_cause(tools, name, arguments, said):
    with pytest.raises(ToolFailed, match=said):
        getattr(tools, name)(**arguments)


def test_the_real_client_searches_over_http_and_cannot_forget_unattended(app, claude):
    saved = app.ask("save", text=FACT)
    replies = [tool("mcp__memory__search", query="RabbitMQ"), tool("mcp__memory__forget", id=saved["id"])]
    with http_server(app.ask) as http:
        config = {"mcpServers": {"memory": {"type": "http", "url": f"{http.base_url}/mcp", "headers": BEARER}}}
        claude.say("look", "--mcp-config", json.dumps(config), "--allowedTools", "mcp__memory", replies=replies)
    assert "JetStream" in claude.sent and "Nothing was changed" in claude.sent
    assert app.ask("fetch", id=saved["id"])
