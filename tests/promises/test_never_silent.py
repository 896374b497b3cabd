"""When capture, recall or guards stop, the session is told once, and `status` and `doctor` say the same."""

import json
import os
import shutil
import time

import pytest
from support.history import session, write_transcript
from support.marked_memory import repository
from support.product import eventually

from soulgraph.agents.claude_code.hooks import read_event
from soulgraph.config.settings import keep_as_last_good, load_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.steps import problems
from soulgraph.graph import guards
from soulgraph.hooks import cold
from soulgraph.ingest import pauses
from soulgraph.install import doctor
from soulgraph.protocol.calls import Call
from soulgraph.recall import injection

YARN = {"tool_name": "Bash", "tool_input": {"command": "yarn add left-pad"}, "session_id": "s"}


def fail(*_, **__):
    raise RuntimeError("the private words")


def decision(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


def with_config(text, *, before=""):
    """The settings that a daemon gets from this file, after one that ran with `before`. None: no daemon has run."""
    home = Home()
    home.create()
    if before is not None:
        home.config.write_text(before)
        keep_as_last_good(home)
    home.config.write_text(text)
    return load_settings(home)


def break_settings(app, monkeypatch):
    app.device.settings = with_config("[recall]\ntreshold = 0.5\n")


def break_capture(app, monkeypatch):
    monkeypatch.setattr(app.store, "add", fail)
    app.hook("Stop", **write_transcript(app.store.home.root.parent / "shop", "t", "hello"))
    app.ask("capture_now")


def break_reflection(app, monkeypatch):
    monkeypatch.setattr("soulgraph.reflection.entities.mentions.update", fail)
    with pytest.raises(SoulgraphError):
        app.ask("reflect")


FAULTS = {
    "unknown setting, recall.treshold": break_settings,
    "`soulgraph import` catches up": break_capture,
    "`soulgraph reflect` tries now": break_reflection,
    "`soulgraph resume`": lambda app, patch: pauses.pause(app.store.home, time.time()),
    "pauses.json": lambda app, patch: (app.store.home.root / "pauses.json").write_text("{}"),
    "Free some space": lambda app, patch: patch.setattr(problems, "LOW_DISK", 2**60),
    "keywords alone": lambda app, patch: patch.setattr(app.store.index.embedder, "problem", "It could not be loaded"),
    "The step inject": lambda app, patch: patch.setattr(injection, "recall", fail),
}


@pytest.mark.parametrize("cure", FAULTS)
def test_a_session_is_told_once_and_status_and_doctor_agree(app, monkeypatch, cure):
    def notice(name):
        return app.hook("UserPromptSubmit", session_id=name, prompt="add a cart page").get("systemMessage", "")

    assert notice("first") == ""
    FAULTS[cure](app, monkeypatch)
    told = notice("first")
    assert cure in told and "private words" not in told
    assert notice("first") == "" and cure in notice("second")
    reported = [one["detail"] for one in app.ask("status")["problems"] if one["subject"] != "hooks"]
    assert reported and all(detail in told for detail in reported)
    assert set(reported) <= {one.detail for one in doctor.examine(app.store.home, Call(app.ask))}


def test_status_says_that_no_hooks_are_registered(app):
    assert ["soulgraph init" in one["detail"] for one in app.ask("status")["problems"]] == [True]


def test_a_prompt_goes_no_further_when_the_privacy_filter_fails(app, monkeypatch):
    app.store.add(session("old", "the reporting replica listens on port 6644", "Noted."))
    asked = {"prompt": "which port does the reporting replica listen on?"}
    app.store.embed_pending()
    assert "6644" in app.context("UserPromptSubmit", session_id="a", **asked)
    monkeypatch.setattr("soulgraph.ingest.privacy.is_remembered", fail)
    assert app.context("UserPromptSubmit", session_id="b", **asked) == ""
    assert "Recall is off" in json.dumps(app.ask("status")["problems"])


@pytest.mark.parametrize(
    ("text", "blocks_capture"),
    [
        ("[recall]\nnotice = true\ntreshold = 1\n", False),
        ('[recall]\nnotice = "sometimes"\n', False),
        ("[recall\n", False),
        ("[recal]\nnotice = true\n", False),
        ('[recall]\nnotice = false\n[ingest]\nexlude = ["bank"]\n', True),
        ('exclude = ["bank"]\n[recall]\nnotice = false\n', True),
        ('[ingest]\nexclude = ["bank"\n', True),
    ],
)
def test_a_wrong_section_stays_as_it_was_and_a_doubtful_exclusion_holds_capture(text, blocks_capture):
    settings = with_config(text, before="[recall]\nnotice = false\n")
    assert settings.problems and settings.recall.notice is False and settings.blocks_capture == blocks_capture


def test_the_right_sections_of_a_wrong_file_apply():
    assert with_config("daily_nudges = 9\n[tomorrow]\nfeature = true\n", before=None).daily_nudges == 9


def test_a_wrong_database_section_never_opens_another_memory():
    wrong, url = '[databse]\nurl = "falkor://localhost:1"\n', "falkor://localhost:2"
    with pytest.raises(SoulgraphError, match="Did you mean database"):
        with_config(wrong, before=None)
    assert with_config(wrong, before=f'[database]\nurl = "{url}"\n').database.url == url


def test_capture_that_waited_for_the_settings_loses_nothing(product, scratch):
    with_config('[ingest]\nexlude = ["bank"]\n')
    event = write_transcript(scratch / "shop", "s", "Add a cart page", "Added.")
    assert "Nothing is stored until" in product.run("import", check=False).stderr
    assert "Capture and recall wait" in product.hook("SessionStart", **event)["systemMessage"]
    eventually(lambda: product.call("status")["capture_error"])
    assert product.call("status")["episodes"] == 0
    product.run("config", "ingest.exlude", "--unset")
    eventually(lambda: product.call("status")["episodes"] == 2)


def test_guards_hold_and_the_session_is_told_while_no_daemon_can_start(product, scratch):
    shop, blog = repository(scratch, "shop"), repository(scratch, "blog")
    product.call("save", text="a note", cwd=str(shop))
    rule = product.call("add_principle", text="Never use yarn", project="shop")
    product.call("accept_guard", principle=rule["id"])
    os.kill(product.call("status")["pids"][0], 9)
    launch.stop(product.home)
    (product.home.database / "format").write_text("99\n")

    assert decision(product.hook("PreToolUse", cwd=str(shop / "src"), **YARN)) == "deny"
    assert decision(product.hook("PreToolUse", cwd=str(blog), **YARN)) is None
    prompt = {"session_id": "s", "cwd": str(shop), "prompt": "hello"}
    assert "Upgrade soulgraph" in eventually(lambda: product.hook("UserPromptSubmit", **prompt).get("systemMessage"))
    eventually(product.home.start_error.exists)
    assert product.hook("UserPromptSubmit", **prompt) == {}


def test_the_person_is_asked_when_no_guard_can_be_checked(scratch):
    (home := Home()).create()
    home.guards.write_text('{"": [{"id": "a guard in no known form"}]}')
    payload = YARN | {"cwd": str(scratch)}
    event = read_event("claude-code", "PreToolUse", payload)
    assert cold._check_guards(home, "PreToolUse", json.dumps(payload).encode(), event).decision == "ask"


def test_a_guard_that_fails_is_named(app, monkeypatch):
    app.ask("accept_guard", principle=app.ask("add_principle", text="Never use yarn")["id"])
    monkeypatch.setattr("soulgraph.guards.enforcing.breach", fail)
    assert decision(app.hook("PreToolUse", cwd="/", **YARN)) is None
    assert "let it through" in app.hook("UserPromptSubmit", session_id="s", prompt="go on")["systemMessage"]


def test_no_guarded_call_gets_through_while_the_settings_change(product):
    product.call("accept_guard", principle=product.call("add_principle", text="Never use yarn")["id"])
    first = product.call("status")["pids"][0]
    product.run("config", "daily_nudges", "3")
    assert {decision(product.hook("PreToolUse", cwd="/", **YARN)) for _ in range(8)} <= {"deny", "ask"}
    assert product.call("status")["pids"][0] != first


@pytest.mark.parametrize("state", ["its log cannot be written", "paused", "excluded"])
def test_a_guard_holds_although(open_app, scratch, monkeypatch, state):
    app = open_app({"ingest.exclude": ["shop"] if state == "excluded" else []})
    app.ask("accept_guard", principle=app.ask("add_principle", text="Never use yarn")["id"])
    if state == "paused":
        pauses.pause(app.store.home, time.time())
    elif state != "excluded":
        monkeypatch.setattr(guards, "note", fail)
    assert decision(app.hook("PreToolUse", cwd=str(repository(scratch, "shop")), **YARN)) == "deny"
    assert "left-pad" not in json.dumps(app.ask("guard_log"))


def test_an_index_that_is_deleted_under_a_running_daemon_comes_back(app):
    app.store.add(session("a", "Prices are in cents."))
    app.store.embed_pending()
    shutil.rmtree(app.store.home.index)
    assert app.ask("search", query="cents")["results"]
    app.store.add(session("b", "Invoices go out on Mondays.", day=1))
    assert app.ask("settle")["pending"] == 0 and not app.ask("mend_index")
    assert "Mondays" in app.ask("search", query="when are bills sent")["results"][0]["text"]
