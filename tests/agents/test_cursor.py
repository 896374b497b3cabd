"""Cursor's reader, hooks and settings, on invented records. No real client has confirmed these shapes."""

import json
import os
import subprocess
from datetime import datetime

import pytest
from agents.samples import cursor as sample
from agents.samples.cursor import assistant, save, user
from ingest.kit import Sent
from support.shop import Shop

from soulgraph.agents import read_hook
from soulgraph.agents.cursor import AGENT
from soulgraph.core.paths import Home
from soulgraph.ingest import pauses

CWD = "/gone/my_shop"
TEN_PAST_FIVE = datetime.fromisoformat("2026-07-31T17:10+05:30").timestamp()


@pytest.fixture
def sent(scratch):
    return Sent(scratch)


@pytest.fixture
def shop(app, scratch):
    return Shop(app, scratch / "shop")


def guard(app, rule, form):
    return app.ask("accept_guard", principle=app.ask("add_principle", text=rule)["id"], form=form)["id"]


def test_a_conversation_gets_its_words_calls_project_and_times(sent):
    attached = user("add a cart")
    attached["message"]["content"].insert(0, {"type": "text", "text": "<code_selection>x = 1</code_selection>"})
    change = {"path": f"{CWD}/cart.py", "old_string": "float", "new_string": "int"}
    records = [
        {"role": "user", "message": {"content": "<open_tabs>cart.py</open_tabs>"}},
        attached,
        assistant("Adding it.\n\n[REDACTED]", StrReplace=change, Shell={"command": "make", "working_directory": "web"}),
        {"type": "turn_ended", "status": "aborted"},
        user("no, in cents", "5:12 PM"),
        user("<soulgraph-reminder>\nRun the tests.\n</soulgraph-reminder>", "5:13 PM"),
    ]
    sent.collect(save(CWD, records), save(CWD, [user("look around")], "s1/subagents/a1"))
    assert sorted((one.session, one.thread, one.role, one.text) for one in sent.messages) == [
        ("s1", "", "assistant", "Adding it."),
        ("s1", "", "user", "add a cart"),
        ("s1", "", "user", "no, in cents"),
        ("s1", "a1", "system", "look around"),
    ]
    first, reply, second = (one for one in sent.messages if not one.thread)
    assert TEN_PAST_FIVE < first.at < reply.at < TEN_PAST_FIVE + 1 and round(second.at - first.at) == 120
    assert (first.place.name, second.interrupted) == ("my_shop", True)
    assert [(one.command or one.new, one.cwd, one.outcome) for one in sent.actions] == [
        ("int", CWD, "unknown"),
        ("make", f"{CWD}/web", "unknown"),
    ]


def test_without_times_ids_stay_the_same_and_the_files_own_time_is_used(sent, scratch):
    (folder := scratch / ".work" / "my-shop").mkdir(parents=True)
    records = [user("yes", None), assistant("Done.")]
    os.utime(path := save(folder, records), (TEN_PAST_FIVE, TEN_PAST_FIVE))
    assert all(TEN_PAST_FIVE - 1 < one.at <= TEN_PAST_FIVE for one in sent.collect(path).messages)
    sent.collect(save(folder, [{"type": "metadata"}, *records, *records]))
    assert (sent.texts, sent.rewinds) == (["yes", "Done."] * 2, [])
    assert {one.cwd for one in sent.messages} == {str(folder)} == {AGENT.first_folder(path)}


def test_an_edited_prompt_is_abandoned(app):
    kept = [user("add a cart"), assistant("Added.")]
    app.ask("import", paths=[str(save(CWD, [*kept, user("use tabs", "5:12 PM"), assistant("Tabs it is.")]))])
    app.ask("import", paths=[str(save(CWD, [*kept, user("use spaces", "5:14 PM"), assistant("Spaces it is.")]))])
    assert [one["text"] for one in app.ask("episodes") if one.get("abandoned")] == ["use tabs", "Tabs it is."]


@pytest.mark.parametrize(("minutes", "kept"), [(("5:10 PM", "5:20 PM"), ["later"]), ((None, None), [])])
def test_what_may_have_been_said_in_a_pause_is_withheld(sent, minutes, kept):
    pauses.pause(sent.home, TEN_PAST_FIVE + 20)
    pauses.resume(sent.home, TEN_PAST_FIVE + 40)
    records = [user("between us", minutes[0]), assistant("Of course."), user("later", minutes[1])]
    assert sent.collect(save(CWD, records)).texts == kept


@pytest.mark.parametrize(
    ("hook", "ending", "is_sent_back"),
    [
        ("postToolUse", {"tool_output": '{"output": "", "exitCode": 0}'}, False),
        ("postToolUse", {"tool_output": '{"output": "1 failed", "exitCode": 1}'}, True),
        ("postToolUse", {"tool_output": '{"shell_id": 4, "pid": 99}'}, True),
        ("postToolUseFailure", {"error_message": "1 failed", "failure_type": "error"}, True),
        ("neverSent", {}, True),
    ],
)
def test_only_an_exit_code_of_zero_is_a_pass(app, shop, hook, ending, is_sent_back):
    guard(app, "Test first.", "require: pytest")
    records = [user("go"), assistant("", Write={"path": f"{shop.root}/a.py"}, Shell={"command": "pytest"})]
    transcript = str(save(shop.root, [*records, assistant("Done.")]))
    for before, call in (sample.write_file(shop.root, shop.root / "a.py", "1"), sample.command(shop.root, "pytest")):
        app.hook(before, **call)
    app.hook(f"cursor:{hook}", **call | ending)
    stop = sample.common(shop.root) | {"transcript_path": transcript, "loop_count": 0}
    assert app.hook("cursor:stop", **stop, status="aborted") == {}
    assert ("Test first." in app.hook("cursor:stop", **stop, status="completed").get("followup_message", "")) == (
        is_sent_back
    )


def test_a_borrowed_hook_denies_in_place_of_asking_and_gives_way_to_cursors_own(app, shop):
    pushing = guard(app, "Never push without asking.", "command: git push\nask: true")
    own_hook, push = sample.command(shop.root, "git push")
    assert read_hook("PreToolUse", push)[1].agent == "cursor"
    assert app.hook("PreToolUse", **push)["permission"] == "deny"
    assert "permission" not in app.hook("PreToolUse", **sample.command(shop.root, "ls")[1])
    AGENT.register(Home())
    assert app.hook("PreToolUse", **push) == {} and app.hook(own_hook, **push)["permission"] == "deny"
    assert sorted(one["event"] for one in app.ask("guard_log", principle=pushing)) == ["accepted", "denied", "denied"]


def test_a_call_belongs_to_the_workspace_folder_that_it_works_in():
    hook, payload = sample.write_file("/a", "/b/app.js", "")
    assert read_hook(hook, payload | {"workspace_roots": ["/a", "/b"]})[1].cwd == "/b"


def test_the_registered_command_reads_a_here_document(product, scratch):
    product.call("add_principle", text="Always write prices in cents.")
    AGENT.register(Home())
    (entry,) = json.loads((AGENT.folder() / "hooks.json").read_text())["hooks"]["sessionStart"]
    script = f"{entry['command']} <<'END'\n{json.dumps(sample.start(scratch)[1])}\nEND"
    done = subprocess.run(["sh", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert "prices in cents" in json.loads(done.stdout)["additional_context"]


def test_the_persons_hooks_outlast_soulgraphs():
    (file := AGENT.folder() / "hooks.json").parent.mkdir()
    AGENT.register(Home())
    settings = json.loads(file.read_text())
    settings["hooks"]["stop"].append({"command": "./chime.sh"})
    file.write_text(json.dumps(settings))
    assert AGENT.register(Home()) == []
    AGENT.unregister(Home())
    assert json.loads(file.read_text()) == {"version": 1, "hooks": {"stop": [{"command": "./chime.sh"}]}}


def test_the_old_rule_file_is_adopted(shop):
    shop.write("Never use yarn.", file=".cursorrules")
    assert shop.principle("yarn")
