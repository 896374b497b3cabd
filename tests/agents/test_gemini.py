"""Gemini CLI's reader, hooks and set-up, on invented records."""

import json
import subprocess
import sys
import tomllib

import pytest
from agents.samples import gemini as sample
from agents.samples.gemini import Session, report
from agents.test_conformance import COLD
from ingest.kit import Sent
from support.shop import Shop

from soulgraph.agents import read_hook, write_output
from soulgraph.agents.claude_code import installer
from soulgraph.agents.gemini import AGENT, tool_calls
from soulgraph.core.events import Reply
from soulgraph.core.paths import Home
from soulgraph.daemon import snapshots
from soulgraph.ingest import sources

CONTEXT = "<hook_context>&lt;soulgraph-memory&gt;Always use tabs.&lt;/soulgraph-memory&gt;</hook_context>"
CENTS = "Always write prices in cents."


@pytest.fixture
def sent(scratch):
    return Sent(scratch)


@pytest.fixture
def session(scratch):
    return Session(scratch / "shop")


@pytest.fixture
def shop(app, scratch):
    return Shop(app, scratch / "shop")


def said(sent):
    return [message.text for message in sent.messages if message.role == "user"]


def test_only_what_was_typed_is_the_persons(sent, session):
    session.user(CONTEXT).user(f"{CONTEXT}\n\nfix the cart", CONTEXT, shown=f"{CONTEXT}\n\nfix the cart").reply("Done.")
    session.user("Another hook wants more tests.", shown="fix the cart")
    session.user("<soulgraph-guard>\nThe user's rule is: test.\n</soulgraph-guard>")
    session.user("Always review carefully: the tax", shown="/review the tax").user("Review all.", shown="/review")
    session.user("see @src/a.py", "\n--- Content from referenced files ---", "x = 1", CONTEXT, shown="see @a.py")
    session.user("I ran the following shell command:\n```sh\nls\n```").user("User has manually exited Plan Mode. So…")
    session.user("User steering update:\n<user_input>\nskip the docs\n</user_input>\nRe-evaluate the plan.")
    session.user("/usr/bin/env is missing")
    expected = ["fix the cart", "the tax", "see @a.py", "skip the docs", "/usr/bin/env is missing"]
    assert said(sent.collect(session.save())) == expected
    assert not sent.report.unknown_records


def test_a_typed_answer_is_the_persons_and_a_chosen_option_is_not(sent, session):
    questions = [{"question": "Which database?"}, {"question": "Port?", "options": [{"label": "5432"}]}]
    answers = json.dumps({"answers": {"0": "always postgres", "1": "5432"}})
    session.call("ask_user", {"questions": questions}, output=f"{answers}\n\n{CONTEXT}")
    (answer,) = sent.collect(session.save()).messages
    assert (answer.role, answer.text) == ("user", "Which database? → always postgres\nPort? → 5432")
    assert answer.text[answer.pasted[0][1] : answer.pasted[1][0]].strip() == "always postgres"


def test_the_copies_that_a_compression_writes_are_not_stored(sent, session):
    session.user("one").reply("First.").user("two").reply("Second.")
    for type, text in [("user", "A summary."), ("gemini", "Got it."), ("user", "two"), ("gemini", "Second.")]:
        session.add(type, [{"text": text}], after=0.001)
    session.user("a copy at the end", after=0.001).records.append({"$patch": {"removeIds": ["today-00-3"]}})
    session.user("two", after=0.001).reply("Third.")
    assert sent.collect(session.save()).texts == ["one", "First.", "two", "Second.", "two", "Third."]


def test_a_growing_session_is_read_from_where_it_was_left(sent, session):
    session.user("one").reply("First.").user("two")
    target = session.last["id"]
    sent.collect(session.call("run_shell_command", {"command": "make"}, "scheduled").save())
    assert [action.outcome for action in sent.actions] == ["unknown"]

    (call,) = session.records[-1]["toolCalls"]
    session.records.append(session.records[-1] | {"toolCalls": [call | {"status": "cancelled"}]})
    sent.collect(session.save())
    session.add("gemini", [{"text": "[The previous response was interrupted before it completed.]"}])
    sent.collect(session.user("three", after=0).save())
    assert [action.outcome for action in sent.actions] == ["rejected"]
    assert [(one.text, one.interrupted, one.place.name) for one in sent.batches[-1]] == [("three", True, "shop")]

    session.records.append({"$rewindTo": target})
    (rewind,) = sent.collect(session.user("four").save()).rewinds
    assert [message.text for message in sent.messages if message.key in rewind.keys] == ["two", "three"]


def test_calls_keep_their_folder_path_and_outcome(sent, session, scratch):
    failed = f"{report('ValueError: no total', 2)}\n\n{CONTEXT}"
    session.call("run_shell_command", {"command": "make", "dir_path": "api"}, output=failed)
    session.call("write_file", {"file_path": "a.py", "content": "x"}, "error", error="Tool execution blocked: no")
    make, write = sent.collect(session.save()).actions
    assert (make.cwd, make.outcome, make.error) == (f"{scratch}/shop/api", "failed", "ValueError: no total")
    assert (write.path, write.outcome) == (f"{scratch}/shop/a.py", "denied")


@pytest.mark.parametrize(
    ("told", "expected"),
    [
        (report("Exit Code: 1\nbut that is only output"), "ok"),
        (report("Exit Code: 0", 1), "failed"),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", "failed"),
        ("Command: ls\nOutput: a\nError: (none)\nExit Code: 0\nSignal: (none)\nBackground PIDs: (none)", "ok"),
        ("Command moved to background (PID: 7). Output hidden.", "unknown"),
        ("Command was cancelled by user. Below is the output:\nOutput: a\nExit Code: 0", "unknown"),
        ("A model's summary of the output.", "unknown"),
    ],
)
def test_a_command_has_passed_only_if_its_report_says_so(told, expected):
    assert tool_calls.command_result(told)[0] == expected


def test_history_and_live_capture_find_sub_agents_and_nothing_else(sent, session, scratch):
    helper = Session(scratch / "shop", "helper", kind="subagent").user("\n<loaded_context>\n</loaded_context>", "Look.")
    helper.path = session.path.parent / f"{session.id}-rest-of-the-id" / "helper.jsonl"
    assert sources.with_subagents(session.user("hello").save()) == [session.path] and helper.save()
    assert sources.with_subagents(session.path) == [session.path, helper.path]
    (session.project / "plan.md").write_text("# The agent's plan")
    found = {(one.role, one.thread, one.text) for one in sent.collect(*sources.history_paths()).messages}
    assert found == {("user", "", "hello"), ("system", "helper", "Look.")}
    for name in ("blog", "wiki"):
        Session(scratch / name).save()
    assert sources.history_patterns() == [AGENT.folder() / "tmp/*/chats"]


def ask(app, name, cwd, **fields):
    hook, payload = sample.hook(name, cwd, **fields)
    return sample.understood(hook, app.hook(hook, **payload))


def around(app, cwd, tool, arguments, told="", **response):
    """The replies before and after a call."""
    call = {"tool_name": tool, "tool_input": arguments}
    before = ask(app, "BeforeTool", cwd, **call)
    return before, ask(app, "AfterTool", cwd, **call, tool_response={"llmContent": told} | response)


def injections(app):
    return [one for one in app.ask("log") if one["event"] == "injected"]


def guard(app, form):
    app.ask("accept_guard", principle=app.ask("add_principle", text=f"Keep to this: {form}")["id"], form=form)


def test_principles_come_with_the_first_prompt_only_even_without_a_daemon(app, shop, session):
    def cold(hook, payload):
        run = [sys.executable, "-S", "-c", COLD, hook, Home().root]
        return subprocess.run(run, input=json.dumps(payload), capture_output=True, text=True, check=True).stdout

    app.ask("add_principle", text=CENTS)
    snapshots.save_all(app.store)
    assert CENTS not in cold(*sample.start(shop.root)) and CENTS in cold(*sample.prompt(shop.root, "hello"))
    assert ask(app, "SessionStart", shop.root, source="startup") == Reply() and not injections(app)
    assert ask(app, "BeforeAgent", shop.root, prompt="write the prices in cents").context.count(CENTS) == 1
    session.user("hello").reply("Hello.").save()
    assert ask(app, "BeforeAgent", shop.root, prompt="hello") == Reply()


def test_a_long_session_start_leaves_room_for_the_prompts_own_context(scratch):
    agent, event = read_hook(*sample.prompt(scratch, "hello"))
    output = write_output(agent, event, [Reply("b" * 3000)], [Reply("a" * 9000)])
    assert output["hookSpecificOutput"]["additionalContext"].split() == ["a" * 9000, "b" * 3000]


def test_only_a_prompt_from_the_terminal_interface_has_a_person_there(scratch):
    assert read_hook(*sample.prompt(scratch, 'say "hi"\nplease'))[1].interactive
    assert not read_hook(*sample.hook("BeforeAgent", scratch, prompt="from a script"))[1].interactive


def test_reminders_file_memories_and_fixes_come_with_a_calls_result(app, shop):
    error = "Error: error:0308010C:digital envelope routines::unsupported"
    earlier = Session(shop.root, "earlier-0").user("We decided to use Decimal instead of float for prices.")
    earlier.call("replace", {"file_path": "cart.py", "old_string": "float", "new_string": "Decimal"}).reply("Done.")
    earlier.user("build it").run("npm run build", error, 1).run("NODE_OPTIONS=--openssl-legacy-provider npm run build")
    (shop.root / "cart.py").touch()
    app.ask("import", paths=[earlier.reply("Built.").save()])
    app.ask("reflect")
    shop.write("Write commit messages in the imperative.", file="GEMINI.md")

    commit = {"command": "git commit -m x"}
    assert around(app, shop.root, "run_shell_command", commit, error={"message": "no shell"}) == (Reply(), Reply())
    assert not injections(app)
    for tool, arguments, told, expected in [
        ("run_shell_command", commit, report(""), "imperative"),
        ("read_file", {"file_path": "cart.py"}, "", "Decimal"),
        ("run_shell_command", {"command": "npm run build"}, report(error, 1), "legacy-provider"),
    ]:
        before, after = around(app, shop.root, tool, arguments, told)
        assert before == Reply() and expected in after.context
    assert len(injections(app)) == 3


def test_a_guard_knows_the_folder_that_a_command_runs_in(app, shop):
    guard(app, "path: vendor/")
    arguments = {"command": "echo x > a.js"}
    assert around(app, shop.root, "run_shell_command", arguments)[0].decision is None
    assert around(app, shop.root, "run_shell_command", arguments | {"dir_path": "vendor"})[0].decision == "deny"


@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_test_run_counts_only_if_it_passed_after_the_last_edit(app, shop, session, has_transcript):
    def run(tool, arguments, told=""):
        around(app, shop.root, tool, arguments, told)
        if has_transcript:
            session.call(tool, arguments, output=told).save()

    def may_commit():
        hook, payload = sample.command(shop.root, "git commit -m x")
        return "decision" not in app.hook(hook, **payload)

    guard(app, "require: <tests>\nbefore: git commit")
    edit, tests = {"file_path": "a.py", "content": "x"}, {"command": "pytest"}
    run("write_file", edit)
    run("run_shell_command", tests, report("1 failed", 1))
    assert not may_commit()
    run("run_shell_command", tests, report("1 passed"))
    assert may_commit()
    run("write_file", edit)
    assert not may_commit()
    session.call("run_shell_command", tests, "scheduled").save()
    ask(app, "BeforeTool", shop.root, tool_name="run_shell_command", tool_input=tests)  # it has not ended yet
    assert not may_commit()


def test_hooks_copied_from_claude_code_act_only_while_there_is_no_extension(app, shop):
    guard(app, "command: yarn")
    _, payload = sample.command(shop.root, "yarn add zod")
    assert app.hook("PreToolUse", **payload)["decision"] == "deny"
    AGENT.register(Home())
    assert app.hook("PreToolUse", **payload) == {}
    assert shop.decision("yarn add zod") == "deny"


def test_rule_files_named_in_settings_with_comments_are_adopted(shop):
    AGENT.folder().mkdir()
    settings = '{"url": "https://example.com", /* mine */ "context": {"fileName": "RULES.md"}} // the end'
    (AGENT.folder() / "settings.json").write_text(settings)
    shop.write("Never use yarn.", file="RULES.md")
    assert shop.principle("yarn")


def test_tools_are_allowed_only_as_the_person_agreed_for_claude_code():
    policy = AGENT.folder() / "policies/soulgraph.toml"
    assert policy not in AGENT.register(Home()) and AGENT.asks_before_recording()
    AGENT.unregister(Home())
    installer.pre_allow(Home())
    assert policy in AGENT.register(Home()) and not AGENT.asks_before_recording()
    assert {"search", "record"} <= {rule["toolName"] for rule in tomllib.loads(policy.read_text())["rule"]}
    assert policy in AGENT.unregister(Home()) and AGENT.register(Home())
    policy.unlink()
    assert AGENT.register(Home()) == []


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("settings.json", '{"hooksConfig": {"enabled": false}} // for now', "hooksConfig.enabled"),
        ("settings.json", '{"hooksConfig": {"disabled": ["soulgraph"]}}', "hooksConfig.disabled"),
        ("settings.json", '{"security": {"allowedExtensions": ["x"]}}', "allowedExtensions"),
        ("extensions/extension-enablement.json", '{"soulgraph": {"overrides": ["!HOME/*"]}}', "extensions enable"),
    ],
)
def test_doctor_is_told_why_the_hooks_do_not_run(scratch, file, text, cause):
    AGENT.register(Home())
    assert AGENT.why_hooks_do_not_run() is None
    (AGENT.folder() / file).write_text(text.replace("HOME", str(scratch)))
    assert cause in AGENT.why_hooks_do_not_run()
