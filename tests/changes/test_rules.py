"""Editing a rule, and giving it an end date."""

import time

import pytest
from support.history import DAY, session
from support.marked_memory import repository
from support.reader import add, read

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.places import locate
from soulgraph.core.times import iso
from soulgraph.guards.enforcing import guards_from_snapshot
from soulgraph.hooks.cold import session_start_text


def guarded(app, text, **arguments):
    rule = app.ask("add_principle", text=text, **arguments)["id"]
    app.ask("accept_guard", principle=rule)
    return rule


def statuses(app):
    return {one["text"]: one["status"] for one in app.ask("principles")}


def test_a_proposal_shows_the_quote_closest_to_its_words_and_a_candidate_is_not_counted_as_waiting(app):
    said = ["lint the billing module first", "and that too, like before"]
    app.store.add([one for day, text in enumerate(said) for one in session(f"s{day}", text, "OK.", day=day)])
    read(app, add("Lint the billing module first.", *said, harmless=False), project="shop")
    (proposal,) = app.ask("proposals")
    assert (proposal["status"], len(proposal["quotes"]), proposal["quote"]["text"]) == ("candidate", 2, said[0])
    assert app.ask("count_reviews") == 0


def test_an_edit_is_all_or_nothing(app, memory):
    before = app.ask("principles")
    for refused in (
        {"text": "x" * 600},
        {"text": "Use pnpm", "until": "2020-01-01"},
        {"text": "Use pnpm", "until": "?"},
    ):
        with pytest.raises(SoulgraphError):
            app.ask("edit_principle", id=memory["principle"], project="blog", **refused)
    with pytest.raises(SoulgraphError, match="2020-01-01"):
        app.ask("add_principle", text="Sign every commit", until="2020-01-01")
    assert (app.ask("principles"), app.ask("steps")) == (before, [])


def test_a_guard_outlasts_a_rewording_unless_the_person_agrees_that_it_goes(app):
    rule = guarded(app, "Never run git push --force")
    (guard,) = app.ask("active_guards", place=None)
    for text in ("Do not run git push --force", "Avoid force pushing, it destroys work"):
        assert app.ask("edit_principle", id=rule, text=text)["effects"] == []
        assert app.ask("active_guards", place=None) == [guard | {"rule": text}]
    for text in ("Never run git rebase", "Write short commit subjects"):
        asked = app.ask("edit_principle", id=rule, text=text)
        assert "turns the rule's guard off" in asked["question"] and not asked["step"]
        assert app.ask("active_guards", place=None) == [guard | {"rule": "Avoid force pushing, it destroys work"}]
    assert app.ask("edit_principle", id=rule, text="Never run git rebase", confirm=True)["effects"]
    assert app.ask("active_guards", place=None) == []
    app.ask("undo")
    assert app.ask("active_guards", place=None)[0]["form"] == guard["form"]


def test_no_rule_is_retired_silently(app):
    first = app.ask("add_principle", text="Sort the imports")["id"]
    app.ask("add_principle", text="Always use tabs")
    last = app.ask("add_principle", text="Sign every commit")["id"]
    before = statuses(app)
    for rule in (first, last):
        assert "Always use tabs" in app.ask("edit_principle", id=rule, text="Never use tabs")["question"]
        assert statuses(app) == before
    (effect,) = app.ask("add_principle", text="Never use tabs")["effects"]
    assert 'retires "Always use tabs"' in effect
    app.ask("undo")
    assert statuses(app) == before


def test_a_rule_ends_on_its_date_with_no_reflection_and_no_daemon(app, open_app, scratch, monkeypatch):
    shop, now = repository(scratch, "shop"), time.time()
    app.ask("remember", text="A first note", cwd=str(shop))
    app.ask("add_principle", text="Sign every commit")
    rule = guarded(app, "Never run terraform apply", project="shop", until=iso(now + DAY))
    app.ask("refresh_snapshot")
    home, event = app.store.home, {"cwd": str(shop), "session_id": "s"}

    def where_it_holds():
        call = app.hook("PreToolUse", **event, tool_name="Bash", tool_input={"command": "terraform apply"})
        place = app.store.projects.named("shop")
        return [
            "deny" in str(call),
            "terraform" in app.context("SessionStart", **event, source="startup"),
            "terraform" in app.ask("recall", query="run terraform apply now", project=place.id)["context"],
            "terraform" in session_start_text(home, str(shop)),
            bool(guards_from_snapshot(home, locate(str(shop)))),
        ]

    assert all(where_it_holds())
    app.store.clock = lambda: now + 2 * DAY
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", app.store.clock)
        assert not any(where_it_holds())
        assert "Sign every commit" in session_start_text(home, str(shop))
    ended = app.ask("why", id=rule)["history"][-1]
    assert (ended["status"], ended["reason"], ended["time"]) == ("deprecated", "its end date passed", iso(now + DAY))

    app = open_app()
    app.store.clock = lambda: now + 2 * DAY
    app.ask("reflect")
    assert app.ask("why", id=rule)["history"][-1] == ended and app.ask("fetch", id=rule)["item"]["until"]
    assert app.ask("edit_principle", id=rule, until="")["status"] == "rule"
    assert [one["state"] for one in app.ask("guards") if one["id"] == rule] == ["active"]


def test_what_a_temporary_rule_replaced_holds_again_after_it(app, memory):
    app.ask("add_principle", text="Always use tabs")
    app.time += 60
    app.ask("add_principle", text="Never use tabs", until=iso(app.time + DAY))
    assert statuses(app)["Always use tabs"] == "deprecated"
    app.time += 2 * DAY
    app.ask("reflect")
    assert (statuses(app)["Always use tabs"], statuses(app)["Never use tabs"]) == ("rule", "deprecated")
