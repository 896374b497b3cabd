"""What the MCP tool `search` gives a model, and what it gives a program."""

import json

import pytest
from support.claude import tool
from support.history import DAY, START, session, write_messages
from support.servers import Tools

from soulgraph.mcp_server.server import build

CAUSES = ("a stale lock", "a full disk", "an expired token", "a slow mirror", "a bad cache", "a missing secret")
HISTORY = [
    message
    for day, cause in enumerate(CAUSES)
    for message in session(
        f"s{day}",
        f"why did deploy {day} fail?",
        f"Deploy {day} failed on {cause}. " + f"Step {day} of the pipeline was then run again by hand. " * 20,
        day=day,
    )
]


@pytest.fixture
def tools(app):
    app.store.add(HISTORY + session("car", "The sedan's brakes and tyres are worn out."))
    app.store.embed_pending()
    return Tools(build(app.ask))


def test_a_program_gets_every_field_and_an_agent_the_compact_form(tools, app):
    query = "why did the deploy fail?"
    reply = tools.use(lambda client: client.call_tool("search", {"query": query}))
    whole = reply.structured_content["results"]
    assert set(whole[0]) >= {"id", "kind", "group", "project", "session", "time", "role", "text", "source_id", "score"}
    assert json.loads(reply.content[0].text)["results"] == whole
    text = json.dumps(Tools(tools.server, client="claude-code").search(query=query))
    assert [tools.fetch(id=one["id"])["item"]["id"] for one in json.loads(text)["results"]] == [o["id"] for o in whole]
    assert len(text) < len(json.dumps(whole)) / 2


def test_the_compact_form_keeps_what_may_be_an_objection(tools, store):
    store.add(session("x", "fix the webhook retry", "The webhook retry is fixed.", "it is still failing"))
    compact = Tools(tools.server, client="codex-mcp-client").search(query="webhook retry")
    claim = next(one for one in compact["results"] if one["role"] == "assistant")
    assert claim["reaction"]["text"] == "it is still failing"


def test_a_topic_never_discussed_matches_nothing_for_an_agent(tools, app):
    query = "which step of the sourdough recipe needs rye flour?"
    assert app.ask("search", query=query)["results"]  # a person still gets the nearest
    found = tools.search(query=query)
    assert found["results"] == [] and "Nothing matches" in found["notice"]


@pytest.mark.parametrize("query", ["mirror", "car wheels", "what did we do yesterday?"])
def test_one_word_a_meaning_or_a_period_is_enough(tools, store, query):
    store.clock = lambda: START + 3 * DAY
    assert tools.search(query=query)["results"]


def test_in_the_real_client_the_model_reads_the_compact_form_and_may_fetch(product, claude, scratch):
    product.run("init", "--yes")
    product.run("import", write_messages(scratch / "messages.jsonl", HISTORY))
    (first,) = (one["id"] for one in product.call("episodes", limit=0) if one["source_id"] == "s0/1")
    replies = [tool("mcp__soulgraph__search", query="deploy"), tool("mcp__soulgraph__fetch", id=first[:10])]
    assert claude.say("hello", replies=replies)["permission_denials"] == []
    blocks = [one for turn in claude.requests[-1]["messages"] for one in turn["content"] if isinstance(one, dict)]
    searched, fetched = (str(one["content"]) for one in blocks if one["type"] == "tool_result")
    assert "failed on" in searched and "source_id" not in searched and len(searched) < 3000
    assert "a stale lock" in fetched
