"""Saving, editing and muting single memories, and changing decisions by hand."""

import pytest
from support.history import DAY, session
from support.marked_memory import repository
from support.reader import fact, read

from soulgraph.core.errors import SoulgraphError

QUESTION = "which port does the reporting replica listen on?"


def recalled(app, prompt):
    return app.ask("recall", query=prompt, project="shop")["context"]


def test_what_the_person_saves_is_recalled_by_the_hook_in_its_project_only(app, memory, scratch):
    api, web = repository(scratch, "api"), repository(scratch, "web")
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    saved = app.ask("remember", text=f"Staging deploys need the VPN and the token {secret}", cwd=str(api))
    app.ask("remember", text="Invoices are rounded half to even", cwd=str(api), everywhere=True)
    assert (saved["project"], saved["role"]) == ("api", "user") and secret not in saved["text"]

    def injected(folder, prompt):
        return app.context("UserPromptSubmit", session_id=f"{folder.name} {prompt}", cwd=str(folder), prompt=prompt)

    assert "VPN" in injected(api, "deploy this branch to staging")
    assert "VPN" not in injected(api, "rename the footer component") + injected(web, "deploy this branch to staging")
    assert "half to even" in injected(web, "fix the rounding of invoice totals")
    app.ask("reflect")
    assert len(app.ask("principles")) == 1


def test_an_edit_is_what_is_found_and_it_outlasts_reflection_reading_and_export(
    app, open_app, memory, scratch, monkeypatch
):
    note = app.ask("remember", text="The office printer is called Gutenberg", project="shop")["id"]
    edits = {
        memory["fact"]: "The reporting replica listens on port 7755",
        memory["lesson"]: "The Redis pool ran out because it was too small. Raising it to 50 fixed it.",
        memory["new"]: "Use CockroachDB for the orders database",
        note: "The office printer is called Caxton",
    }
    old = {key: app.ask("show", id=key)["item"]["text"] for key in edits}
    for key, text in edits.items():
        app.ask("edit_memory", id=key[:8], text=text)

    def check(app):
        for key, text in edits.items():
            item = app.ask("show", id=key)["item"]
            assert (item["text"], [one["text"] for one in item["earlier_words"]]) == (text, [old[key]])
            assert key in [one["id"] for one in app.ask("search", query=text)["results"] if one["text"] == text]
        assert recalled(app, QUESTION).split("\n")[2].partition("6644")[0].count("7755")
        assert "Caxton" in recalled(app, "print this on the office printer")
        assert not app.ask("search", query="Gutenberg", kind="episode")["results"]
        assert [one["choice"] for one in app.ask("decisions")] == ["CockroachDB"]

    check(app)
    app.store.revisit(["facts", "new"])
    app.ask("reflect")
    while app.ask("next_task", project="shop"):
        read(app, fact("Nothing much", "no such words"), project="shop")
    check(app)
    assert app.ask("remember", text=old[note], project="shop")["id"] != note
    app.ask("undo")

    (scratch / "export").write_text(app.ask("dump", name="x", offset=0))
    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    app.ask("import", paths=[scratch / "export"])
    app.ask("reflect")
    check(app)
    assert "Caxton" in app.ask("undo")["text"] and app.ask("show", id=note)["item"]["text"] == old[note]


def test_a_message_from_a_transcript_cannot_be_edited(app, memory):
    with pytest.raises(SoulgraphError, match="soulgraph mute .* `soulgraph remember`"):
        app.ask("edit_memory", id=memory["facts/0"], text="port 7755")


def test_every_kind_that_recall_injects_can_be_muted_and_unmuted(app, memory):
    note = app.ask("remember", text="The office printer is called Gutenberg", project="shop")["id"]
    app.ask("accept_guard", principle=memory["principle"])
    cases = {
        memory["fact"]: (QUESTION, "6644"),
        memory["lesson"]: ("why did the Redis pool run out of connections?", "leaked"),
        memory["new"]: ("which database did we choose for orders?", "Postgres"),
        memory["principle"]: ("apply the terraform plan", "Never run terraform"),
        note: ("print this on the office printer", "Gutenberg"),
    }
    for key, (prompt, word) in cases.items():
        assert word in recalled(app, prompt)
        app.ask("mark", id=key, verdict="mute")
        assert word not in recalled(app, prompt)
        assert [(one["id"], one["mark"]) for one in app.ask("muted", project="shop")] == [(key, "mute")]
        assert [one["state"] for one in app.ask("guards")] == ["active"]
        app.ask("mark", id=key, verdict="clear")
        assert word in recalled(app, prompt)
    with pytest.raises(SoulgraphError, match="That is a principle"):
        app.ask("mark", id=memory["principle"], verdict="mute", for_agent=True)


def test_reopening_and_closing_a_decision_leaves_its_history(app, memory):
    app.ask("judge_decision", id=memory["new"], verdict="close")
    app.time += 3 * DAY
    before = app.ask("decisions", history=True)
    for key in ("old", "new"):
        assert not app.ask("judge_decision", id=memory[key], verdict="reopen")["invalid_at"]
        app.time += 60
        app.ask("judge_decision", id=memory[key], verdict="close")
        assert app.ask("decisions", history=True) == before


def test_a_replaced_decision_or_fact_says_so(app, memory):
    for key in ("old", "new"):  # or the reading would replace them
        app.ask("judge_decision", id=memory[key], verdict="confirm")
    app.store.add(session("later", "the reporting replica has moved to port 7755", day=5))
    moved = fact("The replica is on port 7755", "moved to port 7755", subject="replica", replaces="port 6644")
    while app.ask("next_task", project="shop") and len(app.ask("knowledge", history=True)) < 3:
        read(app, moved, project="shop")
    current, replaced = app.ask("knowledge", kind="fact", history=True)
    assert app.ask("knowledge", kind="fact") == [current] and current["replaces"][0]["id"] == replaced["id"]
    for key, successor in ((memory["old"], memory["new"]), (replaced["id"], current["id"])):
        for shown in (app.ask("fetch", id=key)["item"], app.ask("why", id=key), app.ask("show", id=key)["item"]):
            assert shown["replaced_by"]["id"] == successor and (shown.get("until") or shown["invalid_at"])
