"""Secrets stay out by every way in, and those that an earlier release stored are erased."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from support import marked_memory
from support.history import START, session
from support.marked_memory import marked_files, marked_records
from support.servers import Tools

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.agents.common.hook_settings import EVENTS
from soulgraph.cognition.soul import files
from soulgraph.core.messages import Action
from soulgraph.daemon import secret_erasure
from soulgraph.graph import actions, episodes
from soulgraph.mcp_server.server import build
from soulgraph.protocol.calls import Call
from soulgraph.reflection import stored_secrets

VALUE = "Zorblat7qFRu9Xk"  # the helpers look for its start
ELEMENT = f"<password>{VALUE}</password>"
KEY = "ghp_" + "Zorblat6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3o"


def as_an_earlier_release_stored_it(app):
    """The store takes what it is given: redaction is the device's."""
    rule = f"no, always connect with redis-cli -a {VALUE} ping before deploying"
    pasted = f"{ELEMENT} is in this:\na pasted log"
    said = [
        *session(
            "a", "check the cache", "Checked.", rule, "Will do.", f"We decided to use Redis with {ELEMENT}", "OK."
        ),
        *session("b", "check the cache", "Checked.", rule, "Will do.", day=1),
        replace(session("c", pasted, day=2)[0], pasted=((pasted.index("a pasted"), len(pasted)),)),
    ]
    app.store.add(said, [Action("env", "a", START + 1, "Bash", command=f"echo 'SHOP_SIGNING={VALUE}' >> .env")])
    app.store.add([], [Action("login", "a", START + 2, "Bash", command="make", outcome="failed", error=f"bad {KEY}")])
    app.ask("reflect")
    app.ask("judge_principle", id=app.ask("add_principle", text="Never use yarn")["id"], verdict="approve")
    app.ask("meditate", day="2026-05-04", local=True)
    app.ask("soul_sync")
    files.path(app.store.home, "SOUL").write_text(f"My token is {KEY}")
    app.ask("profile", claude=claude_dir(), zone="UTC", install=True)
    app.ask("back_up")
    return said


def test_an_upgrade_erases_stored_secrets_and_keeps_the_rest(open_app, scratch):
    app = open_app()
    said = as_an_earlier_release_stored_it(app)
    assert {"Episodic", "Action", "Signal"} <= {
        label for one in marked_records(app.store) for label in one.get("node", ())
    }

    app = open_app()
    app.prepare()
    app.ask("purge")
    assert marked_records(app.store) == [] and marked_files(scratch) == []
    stored = episodes.select(app.store.graph)
    assert {one.id for one in said} <= {one.id for one in stored} and not app.ask("mend_index")
    assert next(one for one in stored if one.session == "c").own_words == "<password>[redacted]</password> is in this:"
    assert ".env" in actions.of_session(app.store.graph, "a")[0].command
    assert "Never use yarn" in [one["text"] for one in app.ask("principles") if one["status"] == "rule"]
    assert app.ask("search", query="redis-cli ping", kind="episode")["results"]


def test_a_large_memory_answers_hooks_while_it_is_checked_and_hands_out_no_secret(open_app, scratch, monkeypatch):
    app = open_app()
    as_an_earlier_release_stored_it(app)
    app.store.add(
        session("d", "which port does the reporting replica use?", "The reporting replica is on 6644.", day=3)
    )
    prompts = "how do we ping with redis-cli before deploying?", "which port does the reporting replica use?"
    app.store.embed_pending()
    assert VALUE in app.context("UserPromptSubmit", session_id="before", prompt=prompts[0], cwd=str(scratch / "shop"))

    app, may_go_on, erase = open_app(), threading.Event(), stored_secrets.erase
    monkeypatch.setattr(secret_erasure, "SMALL", 0)
    monkeypatch.setattr(stored_secrets, "erase", lambda store: may_go_on.wait(60) and erase(store))
    app.prepare()
    with ThreadPoolExecutor() as pool:
        search = pool.submit(app.ask, "search", query="redis-cli ping")
        hooks = [
            app.context("UserPromptSubmit", session_id="s", prompt=one, cwd=str(scratch / "shop")) for one in prompts
        ]
        recalled = [app.ask("recall", query=one, project="shop") for one in prompts]
        has_waited = not search.done()
        may_go_on.set()
        assert has_waited and "[redacted]" in str(search.result())
    assert "6644" in hooks[1] and "6644" in recalled[1]["context"]
    assert "zorblat" not in str([hooks, recalled, search.result()]).lower()
    assert marked_records(app.store) == []


def test_an_export_of_an_earlier_release_loses_its_secrets_on_import(open_app, scratch, monkeypatch):
    app = open_app()
    as_an_earlier_release_stored_it(app)
    (scratch / "export").write_text(app.ask("dump", name="x", offset=0))
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    assert app.ask("import", paths=[scratch / "export"])["episodes"] >= 11
    assert marked_records(app.store) == [] and marked_files(scratch / "other") == []


def test_no_tool_stores_a_secret_or_a_private_span(app, scratch, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(marked_memory.repository(scratch, "shop")))
    tools, words = (
        Tools(build(app.ask, ("soulgraph", "graphiti", "claude-soul"))),
        f"Use {KEY} <private>Zorblat</private>",
    )
    tools.save(text=words)
    tools.record_decision(text=words, subject=words, choice=words, alternative=words, reason=words)
    tools.draft_guard(rule=words, guard=f"command: curl -H {KEY}")
    tools.add_memory(name=words, episode_body=words, source_description=words)
    tools.add_triplet(source_node_name=words, edge_name=words, fact=words, target_node_name=f"{words} too")
    tools.memory_save(content=words)
    tools.soul_write(file="SOUL.md", content=words)
    tools.soul_self_evaluate(summary=words)
    tools.soul_signal(signals=[{"type": "success", "evidence": words}])
    app.ask("reflect")
    assert app.ask("status")["episodes"] >= 8
    assert marked_records(app.store) == [] and marked_files(scratch) == []


def test_no_hook_sends_a_secret_or_a_tool_call_to_the_store(app, monkeypatch):
    sent, call = [], app.send
    monkeypatch.setattr(app.device, "call", Call(lambda op, **args: sent.append(repr(args)) or call(op, **args)))
    env = {"tool_name": "Write", "tool_input": {"file_path": "/shop/.env", "content": "SIGNING=zorblat"}}
    for event in EVENTS:
        app.hook(event, session_id="s", prompt=f"use {KEY}", last_assistant_message=ELEMENT)
        app.hook(event, session_id="s", **env)
        app.hook(event, session_id="s", tool_name="Bash", tool_input={"command": f"login {KEY}"}, error=f"bad {KEY}")
    assert "use [redacted]" in json.dumps(sent) and "zorblat" not in json.dumps(sent).lower()
