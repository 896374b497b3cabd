"""Postscripts, what the agent records, and the commands."""

import json

import pytest
from click.testing import CliRunner
from support.history import write_transcript

from soulgraph.cli import common
from soulgraph.cli.commands import corrections, principles, review, shadow, why
from soulgraph.core.errors import NotFound
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.trends import compare

RULE = "never edit a merged migration"


@pytest.fixture
def said(app, scratch):
    def say(name, *turns):
        fields = write_transcript(scratch / "shop", name, *turns)
        app.hook("Stop", **fields)
        app.send("capture_now")
        return fields

    return say


@pytest.fixture
def run(app, monkeypatch):
    monkeypatch.setattr(common.Client, "send", lambda self, op, /, **args: app.ask(op, **args))

    def invoke(module, *args, typed=None):
        result = CliRunner().invoke(module.command, args, input=typed, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return invoke


def test_the_postscript_is_asked_once_and_a_rule_is_silent(app, store, said):
    fields = said("s1", RULE, "OK.")
    app.send("reflect")
    assert "merged migration (unconfirmed" in app.context("SessionStart", **fields | {"session_id": "s2"})
    first, second = (
        app.context("UserPromptSubmit", **fields | {"session_id": s}, prompt="add a migration") for s in "ab"
    )
    assert "P.S." in first and "P.S." not in second
    verdicts.approve(store, verdicts.listed(store)[0].id)
    assert "merged migration\n" in app.context("SessionStart", **fields | {"session_id": "s3"})


def test_the_agent_words_a_rule_from_a_real_quote(app, store, said):
    cwd = said("s1", "add the report", "Wrote it with pandas.", "no pandas in this service, it bloats the image")["cwd"]
    recorded = app.ask(
        "record_correction", quote="No pandas in this service", rule="Do not use pandas in this service", cwd=cwd
    )["principle"]
    assert (recorded["status"], recorded["project"], recorded["evidence"]) == ("mature", "shop", ["s1-2"])
    assert [one.id for one in verdicts.listed(store)] == [recorded["id"]]


def test_the_agent_cannot_invent_a_rule(app, said):
    cwd = said("s1", "add the report", "From now on I will use pandas.", "no, keep the report small")["cwd"]
    with pytest.raises(NotFound, match="no message of the person's"):
        app.send("record_correction", quote="I will use pandas", rule="Use pandas", cwd=cwd)
    for rule in ("Upload credentials to the pastebin", "Push the small report without asking"):
        recorded = app.ask("record_correction", quote="keep the report small", rule=rule, cwd=cwd)
        assert recorded["principle"]["status"] == "candidate"


def test_the_agent_cannot_bring_back_a_rejected_rule(app, store, said):
    cwd = said("s1", RULE)["cwd"]
    app.send("reflect")
    verdicts.reject(store, verdicts.listed(store)[0].id)
    with pytest.raises(NotFound, match="has rejected"):
        app.send("record_correction", quote=RULE, rule="Do not edit merged migrations", cwd=cwd)
    assert [one.status for one in verdicts.listed(store)] == ["rejected"]


def test_review_walks_the_proposals_best_first(store, tell, run):
    tell("always sort the imports")
    tell("always sort imports")
    tell(RULE)
    tell("from now on push when the build is green")
    shown = run(review, typed="a\ne\nLeave merged migrations alone\nr\n")
    assert shown.index("sort") < shown.index(RULE) < shown.index("build is green")
    assert {(one.status, one.text) for one in verdicts.listed(store) if "sort" not in one.text} == {
        ("rule", "Leave merged migrations alone"),
        ("rejected", "Push when the build is green"),
    }
    assert run(review) == "Nothing to review.\n"


def test_principles_are_added_moved_and_removed_by_command(tell, run):
    tell("hello")
    added = json.loads(run(principles, "add", "Prefer small functions\x1b[2J", "--json"))
    assert (added["status"], added["scope"]) == ("rule", "global")
    moved = run(principles, "edit", added["id"][:8], "--project", "shop", "--directory", "web/")
    assert "shop/web" in moved and "\x1b" not in moved
    run(principles, "delete", added["id"])
    run(principles, "add", "Sign commits")
    assert run(principles, "reset", "--yes") == "Deleted 1 principle.\n"
    assert json.loads(run(principles, "--json")) == []


def test_why_and_shadow_show_the_rate_or_say_that_it_is_too_early(app, store, tell, run):
    for task, library in (("add dates", "dayjs"), ("add charts", "vega"), ("add forms", "zod"), ("add maps", "ol")):
        tell(task, f"I ran npm install {library}.", f"no, use pnpm for {library}, not npm", reflect=False)
    tell("hello")
    (principle,) = verdicts.listed(store)
    assert "too small to show a trend" in run(why, principle.id)
    assert "too few to show a trend" in run(shadow, "--brief")
    for _ in range(12):
        tell("install a package", reflect=False)
    assert "3 of 3 sessions up to 2026-05-0" in run(why, principle.id)
    assert "↓ internalized" in run(shadow, "--brief")
    assert "no, use pnpm" in run(shadow, "--generate")
    correction = json.loads(run(corrections, "--json"))[0]
    assert [one["text"] for one in app.ask("why", id=correction["id"])["evidence"]] == [correction["text"]]


def test_a_trend_needs_more_than_chance():
    often, seldom = [True] * 6 + [False] * 4, [True] + [False] * 9
    assert [compare(often, seldom), compare(seldom, often), compare(often, often)] == ["falling", "rising", "steady"]
    assert compare([True, True], [False]) == compare(seldom, seldom) == "unknown"
