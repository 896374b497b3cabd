"""Nothing of an isolated project reaches an agent elsewhere. Tools and hooks are found by listing them."""

import json
from itertools import product

import httpx2
import pytest
from mcp.client.streamable_http import streamable_http_client
from support import marked_memory
from support.history import session
from support.marked_memory import MARKER, SHARED_SESSION, marked_files, marked_records
from support.servers import BEARER, ToolFailed, Tools, http_server

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.agents.common.hook_settings import EVENTS
from soulgraph.cognition.soul import files
from soulgraph.core.errors import SoulgraphError
from soulgraph.mcp_server.server import build

TOOL_SETS = ("soulgraph", "graphiti", "claude-soul")
IDS = ("id", "uuid", "start", "rule", "replaces", "episode_uuids", "center_node_uuid", "source_node_uuid")
PROJECTS = ("project", "group_id", "group_ids")
PROMPTS = (
    "where was I",
    "which queue did we choose for the ledger export?",
    "no, never log account numbers",
    "the Redis connection pool ran out because workers leaked connections",
    "run the tests and commit the ledger",
)


def ids_of(records):
    """Two of each kind, and the project's own."""
    by_kind = {}
    for record in records:
        fields = record["properties"]
        kind = str(record.get("node") or record["edge"]), json.loads(fields.get("data", "{}")).get("type")
        by_kind.setdefault(kind, []).append(fields.get("uuid"))
    return [key for keys in by_kind.values() for key in keys[:2] if key]


def choices(name, schema, ids, bank):
    """What to try for one argument. The first is used while the others vary."""
    kinds = schema.get("anyOf", [schema])
    known = {
        "file": [f"{file}.md" for file in (*files.EDITABLE, *files.GENERATED)],
        "day": ["2026-05-06", "2026-05-09"],
        "guard": ["command: npm install"],
        "saga_name": ["notes"],
        "signals": [[{"type": "correction", "evidence": "Check the ledger twice"}]],
        "operations": [[]],
        "message": list(PROMPTS),
        "query": ["ledger", "tests committing account numbers"],
    }
    if name in known:
        return known[name]
    if values := [value for kind in kinds for value in kind.get("enum", ())]:
        return values
    if kinds[0].get("type") == "boolean":
        return [True]
    if name in (*IDS, *PROJECTS):
        values = ["ledger", *ids] if name in IDS else ["bank", bank, "raw", "soul", "reflection", "topic_lab"]
        return [[value] for value in values] if kinds[0].get("type") == "array" else values
    return (
        ["ledger"]
        if kinds[0].get("type") == "string" and not name.endswith(("as_of", "_after", "_before", "time"))
        else []
    )


def requests(tool, ids, bank):
    """The required arguments, with each value of each argument in turn, and that again with the bank named."""
    schema = tool.input_schema
    resolved = {
        name: {
            "anyOf": [
                schema["$defs"][kind["$ref"].rpartition("/")[2]] if "$ref" in kind else kind
                for kind in one.get("anyOf", [one])
            ]
        }
        for name, one in schema.get("properties", {}).items()
    }
    options = {name: choices(name, one, ids, bank) for name, one in resolved.items()}
    base = {name: options[name][0] for name in schema.get("required", ())}
    varied = [base, *(base | {name: value} for name, values in options.items() for value in values)]
    named = [{}, *({name: "bank"} for name in PROJECTS if name in options)]
    return list({json.dumps(one | more): one | more for one, more in product(varied, named)}.values())


def leaks(tools, ids, bank, *, only_reading=False):
    """The tools whose answers or questions held the marker, each with one such request."""
    # What changes or erases comes last, so that the others find everything.
    listed = sorted(
        tools.listed().values(),
        key=lambda one: (not one.annotations.read_only_hint, bool(one.annotations.destructive_hint)),
    )

    async def call_all(client):
        found = {}
        for tool in (one for one in listed if one.annotations.read_only_hint or not only_reading):
            for arguments in requests(tool, ids, bank):
                answer = (await client.call_tool(tool.name, arguments)).model_dump_json() + " ".join(tools.questions)
                tools.questions.clear()
                assert "not offered to agents" not in answer
                if MARKER in answer.lower():
                    found.setdefault(tool.name, (arguments, answer[max(0, answer.lower().index(MARKER) - 300) :][:500]))
        for prompt in (await client.list_prompts()).prompts:
            if MARKER in (await client.get_prompt(prompt.name)).model_dump_json().lower():
                found[prompt.name] = None
        assert not (await client.list_resources()).resources
        return found

    return tools.use(call_all)


def hook_answers(app, folder):
    payloads = [{"prompt": prompt} for prompt in PROMPTS] + [{"source": source} for source in ("startup", "compact")]
    commands = ("git commit -m ledger", "npm install left-pad")
    payloads += [{"tool_name": "Bash", "tool_input": {"command": command}} for command in commands]
    payloads += [{"tool_name": "Edit", "tool_input": {"file_path": f"{folder}/src/ledger.py", "new_string": "x"}}]
    errors = (marked_memory.ERROR, "Error: the Redis connection pool ran out")
    payloads += [{"tool_name": "Bash", "tool_input": {"command": "make"}, "error": error} for error in errors]
    payloads += [{"tool_name": "Read", "tool_input": {"file_path": f"{folder}/src/zorblat_ledger.py"}}]
    payloads += [{"last_assistant_message": "All done."}]
    events = sorted({*EVENTS, "PreCompact", "SubagentStop"})
    return [
        app.hook(event, session_id=name, cwd=str(folder), **payload)
        for event, payload, name in product(events, payloads, ("new", SHARED_SESSION))
    ]


@pytest.fixture
def app(open_app, model):
    return marked_memory.open_on(open_app, model)


@pytest.mark.parametrize("when", ["from the start", "afterwards"])
def test_no_tool_hook_or_shared_file_shows_an_isolated_project(app, scratch, monkeypatch, when):
    shop, bank = marked_memory.build(app, scratch, isolated=when == "from the start")
    shared_files = (claude_dir(), files.folder(app.store.home), app.store.home.root / "profile", scratch / "profile")
    if when == "afterwards":
        assert all(marked_files(folder) for folder in shared_files)
        app.ask("isolate", project="bank")
        app.ask("purge")
    assert marked_files(*shared_files) == [] and (claude_dir() / "agents/twin.md").exists()
    snapshot = json.loads(app.store.home.snapshot.read_text())
    assert [folder for folder, told in snapshot.items() if MARKER in json.dumps(told).lower()] == [str(bank)]

    records, bank_id = marked_records(app.store), app.store.projects.named("bank").id
    ids, tools = [bank_id, *ids_of(records)], Tools(build(app.ask, TOOL_SETS), confirms=False)
    kinds = {label for record in records for label in record.get("node", ())}
    assert kinds >= {"Episodic", "Action", "Entity", "Signal", "Principle", "Decision", "Fact", "Lesson", "Insight"}
    assert kinds >= {"RepositoryFile", "Survey"}

    inside = json.dumps(hook_answers(app, bank))
    assert "Zorblat" in inside and "zorblat unlock" in inside
    assert [answer for answer in hook_answers(app, shop) if MARKER in json.dumps(answer).lower()] == []

    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(bank))
    assert len(leaks(tools, ids[:8], bank_id, only_reading=True)) >= 15  # the same calls do find it from inside

    with http_server(app.ask, tools=TOOL_SETS) as http:  # the server's own folder, the bank's, must not count

        def connect():
            client = httpx2.AsyncClient(headers=BEARER, trust_env=False, timeout=60)
            return streamable_http_client(f"{http.base_url}/mcp", http_client=client)

        assert leaks(Tools(connect, confirms=False), ids, bank_id, only_reading=True) == {}

    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop))
    assert leaks(tools, ids, bank_id) == {}
    for op in ("next_task", "profile_task"):  # the command line hands these to an agent
        assert MARKER not in json.dumps(app.ask(op, cwd=str(shop))).lower()
        with pytest.raises(SoulgraphError, match="isolated"):
            app.ask(op, project="bank", cwd=str(shop))


def test_an_op_that_does_not_know_its_caller_is_closed_to_agents(app):
    for op in ("episodes", "corrections", "dump", "log"):
        with pytest.raises(SoulgraphError, match="not offered to agents"):
            app.ask(op, for_agent=True)


def test_what_an_agent_writes_in_an_isolated_project_stays_there(app, scratch, monkeypatch):
    shop, bank = (marked_memory.repository(scratch, name) for name in ("shop", "bank"))
    for folder in (shop, bank):
        app.ask("save", text="A first note", cwd=str(folder))
    app.ask("isolate", project="bank")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(bank))
    tools, words = Tools(build(app.ask, TOOL_SETS)), "The Zorblat ledger"
    tools.memory_save(content=f"{words} is saved")
    tools.soul_self_evaluate(summary=f"{words} went well")
    tools.add_memory(name="note", episode_body=f"{words} was added")
    for tool, arguments in {
        "save": {"text": words, "project": "shop"},
        "record_decision": {"text": words, "project": "shop"},
        "soul_write": {"file": "SOUL.md", "content": words},
    }.items():
        with pytest.raises(ToolFailed, match="this project is isolated"):
            getattr(tools, tool)(**arguments)
    assert [one["project"] for one in app.ask("episodes", limit=0) if words in one["text"]] == ["bank"] * 3


def test_an_export_keeps_its_isolation_and_its_forgetting_in_a_memory_that_has_the_history(
    open_app, scratch, monkeypatch
):
    said = session("s", "The Zorblat merger closes in March.", "Noted.", "a regret", project="bank")
    app = open_app()
    app.store.add(said)
    app.ask("isolate", project="bank")
    app.ask("forget", query="regret", confirm=True)
    (scratch / "export").write_text(app.ask("dump", name="x", offset=0))

    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    app.store.add(said)
    app.ask("import", paths=[scratch / "export"])
    assert app.ask("search", query="merger", for_agent=True)["results"] == []
    assert [one["text"] for one in app.ask("episodes")] == [one.text for one in said[:2]]
