"""`week` reports what was counted, and says so when a period was not."""

import json
import os
import socket
import time

import pytest
from support.history import DAY, START, session, write_messages
from support.product import eventually

from soulgraph.cli import week_text
from soulgraph.core.messages import Place
from soulgraph.core.paths import Home
from soulgraph.core.times import day
from soulgraph.daemon import launch, snapshots
from soulgraph.daemon.server import SocketServer
from soulgraph.hooks.cold import without_daemon
from soulgraph.recall import injection_log
from soulgraph.reflection.context_budget import tokens
from soulgraph.store import usage

RULE = "Never use npm, use pnpm."
FACT = "Remember that the staging database listens on port 6543 behind pgbouncer on the host kestrel."
QUESTION = "which port does the staging database listen on?"


def add(app, *sessions):
    for messages in sessions:
        app.store.add(messages)
    app.ask("reflect")


def week(app, last_day, **args):
    return app.ask("week", as_of=day(START + last_day * DAY), **args)


def text(summary):
    return "\n".join(week_text.lines(summary))


def other_work(first_day, count, project="shop"):
    return [
        session(
            f"{project}{first_day}-{n}",
            f"add a column for tier {n} to the price table",
            "Added.",
            day=at,
            project=project,
        )
        for n in range(count)
        for at in [first_day + n / 100]
    ]


@pytest.fixture
def shop(scratch):
    (scratch / "shop").mkdir()
    return {"session_id": "now", "cwd": str(scratch / "shop")}


def test_a_week_holds_its_own_days_and_project(app):
    add(
        app,
        session("before", "Let's use MySQL for the database.", "OK.", day=-7),
        session("a", "build the invoice export page", "Built.", RULE, "OK.", day=-6),
        session("b", "Let's switch to PostgreSQL for the database.", "OK.", day=0),
        session("c", "Let's use Redis for the cache.", "OK.", project="blog"),
        session("after", "Let's use Vite as the bundler.", "OK.", day=1),
    )
    summary = week(app, 0, project="shop")
    assert summary["work"]["projects"] == [{"project": "shop", "sessions": 2, "prompts": 3}]
    assert summary["work"]["largest"][0]["text"] == "build the invoice export page"
    decided = " ".join(one["text"] for one in summary["decisions"])
    assert "PostgreSQL" in decided and not any(name in decided for name in ("MySQL", "Redis", "Vite"))
    assert [one["text"] for one in summary["learned"]] == [RULE.rstrip(".")] and summary["recurring"] == []
    for item in (*summary["work"]["largest"], *summary["decisions"], *summary["learned"]):
        assert app.ask("why", id=item["id"][: week_text.SHORT_ID])["item"]["id"] == item["id"]
    assert week(app, 0)["work"]["sessions"] == 3 and week(app, 1, project="shop")["learned"] == []

    # soulgraph was not running then, so there is no count, rather than a count of nothing.
    assert summary["cost"] is summary["memories"] is None and text(summary).count("not counted") == 2

    app.ask("judge_principle", id=summary["learned"][0]["id"], verdict="retire")
    assert [one["reason"] for one in app.ask("week")["retired"]] == ["retired by you"]
    assert week(app, 0)["retired"] == []


def test_a_quiet_week_is_one_line_that_names_the_last_active_day(app):
    assert "Nothing earlier" in text(app.ask("week"))
    add(app, *other_work(0, 1), *other_work(30, 1, "blog"))
    (line,) = week_text.lines(week(app, 200, project="shop"))
    assert f"--as-of {day(START)}" in line


def test_a_correction_has_stopped_only_after_enough_sessions_in_its_scope(app):
    said = [session(f"s{n}", f"install library {n}", "I ran npm install.", RULE, "OK.", day=n) for n in (0, 1, 8)]
    add(app, *said, *other_work(16, 9), *other_work(16, 12, "blog"))
    (again,) = week(app, 8)["recurring"]
    assert (again["said_in"], again["sessions"], again["said_this_week"]) == (3, 3, 1)
    assert f"`soulgraph guards accept {again['id']}`" in text(week(app, 8))
    assert week(app, 17)["stopped"] == week(app, 17)["recurring"] == []

    add(app, *other_work(17, 1))
    assert "in 3 of 3 sessions, then 0 of 10" in text(week(app, 17))
    assert week(app, 17, project="blog")["stopped"] == week(app, 40)["stopped"] == []

    app.ask("accept_guard", principle=again["id"])
    assert week(app, 8)["recurring"][0]["next_step"] is None


def test_all_that_the_hooks_give_is_counted(app, shop, monkeypatch):
    add(app, session("old", FACT, "Noted.", RULE, "OK.", project=Place("shop", shop["cwd"])), *other_work(0, 1, "blog"))
    app.ask("accept_guard", principle=app.ask("principles")[0]["id"])
    start = app.context("SessionStart", source="startup", **shop)
    helper = app.context("SubagentStart", agent_id="one", **shop)
    memory = app.context("UserPromptSubmit", prompt=QUESTION, **shop)
    (given,) = app.ask("recall", query=QUESTION, project="shop")["results"]
    app.hook("Stop", last_assistant_message=f"Port 6543, says {given['id']}.", **shop)
    invitation = app.context("UserPromptSubmit", prompt="no, from now on always write the changelog first", **shop)
    app.hook("PreToolUse", tool_name="Bash", tool_input={"command": "npm install left-pad"}, **shop)
    assert start and helper and memory and invitation

    summary = app.ask("week", project="shop")
    expected = {"session starts": tokens(start), "sub-agents": tokens(helper)}
    assert summary["cost"]["injected_at"] == expected | {"prompts": tokens(memory) + tokens(invitation)}
    assert [summary["memories"][key] for key in ("rules", "given", "used")] == [1, 1, 1]
    assert "denied 1 call" in text(summary) and "counted since" in text(summary)
    elsewhere = app.ask("week", project="blog")
    assert (elsewhere["cost"]["injected_tokens"], elsewhere["memories"]["given"], elsewhere["guards"]["rules"]) == (
        0,
        0,
        [],
    )

    # A hook that finds no daemon serves the snapshot, and the next daemon counts that.
    snapshots.save_all(app.store)
    monkeypatch.setattr(launch, "start", lambda home: None)
    raw = json.dumps({**shop, "session_id": "cold", "source": "startup"}).encode()
    served = json.loads(without_daemon("SessionStart", str(Home().root), raw, timed_out=False))
    app.ask("replay_spool")
    cold = tokens(served["hookSpecificOutput"]["additionalContext"])
    assert app.ask("week")["cost"]["injected_at"]["session starts"] == tokens(start) + cold


def test_an_answer_that_came_too_late_is_not_counted(app, shop):
    add(app, session("old", FACT))
    server = SocketServer(app, Home(), lambda _: False)
    with socket.socket(socket.AF_UNIX) as hook:
        hook.connect(str(Home().socket()))
        hook.shutdown(socket.SHUT_RD)  # it has given up waiting
        hook.sendall(b"hook UserPromptSubmit cli\n" + json.dumps({"prompt": QUESTION, **shop}).encode())
    eventually(lambda: any(b"withdrawn" in path.read_bytes() for path in Home().root.glob("usage/*.jsonl")))
    server.close()
    assert app.ask("week")["cost"]["injected_tokens"] == 0
    again = app.context("UserPromptSubmit", prompt=QUESTION, **shop)
    assert app.ask("week")["cost"]["injected_tokens"] == tokens(again) > 0


def test_model_calls_are_counted_in_their_week(with_model, model):
    app = with_model(time=time.time() + 60, input_price=1000, output_price=1000)
    app.ask("model_test")
    cost = app.ask("week")["cost"]
    assert cost["model_calls"] == len(model.requests) > 0
    assert cost["model_dollars"] == pytest.approx(cost["model_tokens"] / 1000)
    app.time += 8 * DAY
    later = app.ask("week")["cost"]
    assert (later["model_calls"], later["model_dollars"], later["counted_since"]) == (0, None, None)


def test_a_week_that_the_logs_have_dropped_is_not_counted(app, shop, monkeypatch):
    monkeypatch.setattr(injection_log, "KEPT", 2)
    add(app, session("old", RULE, "OK."))
    began = time.time()
    for later in (0, 10, usage.KEPT_DAYS + 2):
        app.store.clock = lambda: began + later * DAY  # noqa: B023
        app.hook("SessionStart", source="startup", **shop | {"session_id": f"s{later}"})
    app.store.usage.begin()
    first = app.ask("week", as_of=day(began))
    assert first["cost"] is first["memories"] is None
    assert len(list(Home().root.glob("usage/*.jsonl"))) == 2


def test_the_command_goes_by_the_current_folder_and_fits_a_screen(product, scratch):
    project, days_ago = scratch.name, (time.time() - START) / DAY - 2
    turns = [
        (f"build the \x1b[31m{name} page with a very long list of wishes " * 5, "Built.", f"Never use {name}.", "OK.")
        for name in ("lodash", "moment", "jquery", "axios", "redux", "webpack")
    ]
    messages = [m for n, said in enumerate(turns) for m in session(f"s{n}", *said, project=project, day=days_ago)]
    product.run("import", write_messages(scratch / "m.jsonl", [*messages, *other_work(days_ago, 1)[0]]))
    product.run("reflect")
    product.hook("SessionStart", session_id="now", cwd=os.fspath(scratch))
    shown = product.run("week").stdout
    assert shown.startswith(project) and "6 sessions" in shown and "\x1b" not in shown
    assert len(shown.splitlines()) <= 24 and max(map(len, shown.splitlines())) <= 100
    assert product.ask("week", "--everywhere", "--as-of", "yesterday")["work"]["sessions"] == 7
    assert "ISO 8601" in product.run("week", "--as-of", "soonish", check=False).stderr
    assert "not a day" in product.run("week", "--as-of", "0001-06-01", check=False).stderr
