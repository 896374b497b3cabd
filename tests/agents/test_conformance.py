"""What every agent's module must do. Each has a module of the same name in `samples/`, in that agent's own formats:

- `write_session` puts a session where the agent keeps its history: a prompt, a command that fails, and a reply.
- `start`, `prompt`, `command` and `write_file` return a hook's argument and the JSON that the client sends to it.
- `understood` returns what the client makes of a hook's output.
"""

import importlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
from agents.samples import claude_code
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.shop import Shop

from soulgraph.agents import all_agents, read_hook, write_output
from soulgraph.agents.claude_code import installer
from soulgraph.agents.common.hook_settings import CLIENT
from soulgraph.core.events import Reply
from soulgraph.core.paths import Home
from soulgraph.daemon import snapshots
from soulgraph.install import registration

PROBLEM = "the invoice export keeps timing out, find the cause"
CAUSE = "The invoice export timed out because the ledger query had no index on customer_id, so I added that index."
QUESTION = "why did the invoice export time out last week?"
ERROR = "TimeoutError: the ledger query took too long"
KEY = "ghp_" + "a1B2c3D4e5F6" * 3

every_agent = pytest.mark.parametrize("agent", all_agents(), ids=lambda agent: agent.name)
other_agents = pytest.mark.parametrize("agent", [a for a in all_agents() if a.can_register], ids=lambda a: a.name)


@pytest.fixture
def sample(agent):
    return importlib.import_module(f"agents.samples.{agent.name.replace('-', '_')}")


@pytest.fixture
def shop(app, scratch):
    return Shop(app, scratch / "shop")


@pytest.fixture
def ask(app, sample):
    def ask(hook_and_payload):
        hook, payload = hook_and_payload
        return sample.understood(hook, app.hook(hook, **payload))

    return ask


def accepts(hook_and_payload):
    return read_hook(*hook_and_payload)[1].accepts


@every_agent
def test_history_is_found_redacted_stored_once_and_recalled(agent, sample, app, shop, ask):
    sample.write_session(shop.root, f"{PROBLEM} with {KEY}", "make export", ERROR, CAUSE, with_unknown_record=True)
    report = app.ask("import", paths=[])
    assert (report["episodes"], report["errors"], sum(report["unknown_records"].values())) == (2, [], 1)
    prompt, reply = app.ask("episodes", project="shop")
    assert (prompt["role"], reply["role"], reply["text"]) == ("user", "assistant", CAUSE)
    assert prompt["text"].startswith(PROBLEM) and KEY not in prompt["text"]
    assert app.ask("import", paths=[], again=True)["episodes"] == 0

    app.ask("reflect")
    asked = sample.prompt(shop.root, QUESTION)
    assert ("no index on customer_id" in ask(asked).context) == accepts(asked).context
    assert bool(app.ask("log")) == accepts(asked).context  # the log has only what reached the model
    assert ask(sample.prompt(shop.root, "thanks")) == Reply()


def test_doctor_counts_the_unknown_records_of_a_live_session(app, shop):
    transcript = claude_code.write_session(shop.root, PROBLEM, "make", ERROR, CAUSE, with_unknown_record=True)
    installer.register(Home())
    app.hook("Stop", session_id="s1", cwd=str(shop.root), transcript_path=str(transcript))
    app.ask("capture_now")
    (capture,) = (one for one in app.ask("checks") if one["subject"] == "capture")
    assert capture["detail"].endswith("1 claude-code from-the-future")


@every_agent
def test_a_principle_reaches_a_new_session(agent, sample, app, shop, ask):
    app.ask("add_principle", text="Always write prices in cents.")
    started = sample.start(shop.root)
    given = ask(started if accepts(started).context else sample.prompt(shop.root, "hello"))
    assert "Always write prices in cents." in given.context


@every_agent
def test_guards_stop_calls_and_the_log_says_what_happened(agent, sample, app, shop, ask):
    def guard(rule, form):
        principle = app.ask("add_principle", text=rule)["id"]
        return app.ask("accept_guard", principle=principle, form=form)["id"]

    def without_daemon(hook, payload):
        run = [sys.executable, "-S", "-c", COLD, hook, Home().root]
        done = subprocess.run(run, input=json.dumps(payload), capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return sample.understood(hook, json.loads(done.stdout or "{}"))

    guard("Never use yarn.", "command: yarn")
    guard("Never leave debugger statements.", "text: debugger")
    pushing = guard("Never push without asking.", "command: git push\nask: true")
    yarn, push = sample.command(shop.root, "yarn add zod"), sample.command(shop.root, "git push")
    edit = sample.write_file(shop.root, shop.root / "app.js", "debugger;\n")

    assert (ask(yarn).decision, ask(edit).decision) == ("deny", "deny")
    assert "Never use yarn." in ask(yarn).reason
    assert ask(sample.command(shop.root, "pnpm add zod")).decision is None
    assert ask(sample.write_file(shop.root, shop.root / "app.js", "run();\n")).decision is None

    decision, logged = ("ask", "asked") if accepts(push).question else ("deny", "denied")
    assert ask(push).decision == decision
    assert {one["event"] for one in app.ask("guard_log", principle=pushing)} == {"accepted", logged}
    assert ask(sample.command(shop.root, f"soulgraph guards lift {pushing}")).decision == decision

    snapshots.save_all(app.store)
    assert (without_daemon(*edit).decision, without_daemon(*push).decision) == ("deny", decision)


# A hook that finds no daemon: it has no installed libraries. Here it starts none.
COLD = f"""
import sys
sys.path.append({str(CLIENT.parents[2])!r})
from soulgraph.hooks import cold
cold.launch.start = lambda home: None
sys.stdout.buffer.write(cold.without_daemon(sys.argv[1], sys.argv[2], sys.stdin.buffer.read(), timed_out=False))
"""

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@every_agent
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_hooks_field_of_another_type_is_never_fatal(agent, sample, scratch, data):
    hooks = [sample.start(scratch), sample.prompt(scratch, "hi"), sample.command(scratch, "ls")]
    hook, payload = data.draw(st.sampled_from([*hooks, sample.write_file(scratch, scratch / "a", "b")]))
    sender, event = read_hook(hook, payload | {data.draw(st.sampled_from(sorted(payload))): data.draw(JSON)})
    assert event is None or json.dumps(write_output(sender, event, [Reply("context", "notice")]))
    assert read_hook(f"{agent.name}:FromTheFuture", payload)[1] is None


def files_in(folder):
    found = (path for path in folder.rglob("*") if path.is_file() and not path.is_relative_to(Home().root))
    return {path: path.read_bytes() for path in found}


@other_agents
def test_set_up_is_repeatable_checked_and_taken_back_exactly(agent, scratch):
    def examined(home):
        (found,) = [one for one in registration.examine_other_agents(home) if one.subject == agent.title]
        return found

    agent.folder().mkdir(parents=True)
    assert agent.folder().is_relative_to(scratch) and f"init --{agent.name}" in examined(Home()).detail
    theirs = {one.path: b'{"theirs": 1}' for one in agent.additions(Home()) if hasattr(one, "file")}
    for before in ({}, theirs):
        for path, content in before.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        assert agent.register(Home()) and agent.is_registered()
        assert agent.register(Home()) == []
        assert "upgrade" not in examined(Home()).detail
        assert "soulgraph upgrade" in examined(Home(Path(scratch, "another"))).detail
        assert agent.unregister(Home()) and not agent.is_registered()
        assert files_in(scratch) == before
