"""What a reader's operations do to principles."""

import pytest
from support.history import START, session
from support.reader import add, operation, read

from soulgraph.core.errors import NotFound

WAITS = "Wait for an element in browser tests, never for a fixed time."
SLEEP = ("the booking test is red", "I added a 3 second pause.", "a nap isnt a fix lol", "It waits for the list now.")
AGAIN = ("cover the badge too", "It pauses for 2 seconds first.", "what happens the day ci takes 2001 ms")
SCRAP = ("test the footer", "I am replacing its pause with a wait.", "eh, pauses are fine by me these days")


def only(app):
    (principle,) = app.ask("principles")
    return principle


def test_a_lasting_rule_is_in_force_at_once_in_the_models_words(app, say):
    say(*SLEEP)
    details = {"because": "Pauses make the suite slow.", "when": "writing browser tests", "keywords": ["e2e", "flaky"]}
    read(app, add(WAITS, "a nap isnt a fix", **details))
    principle = only(app)
    assert (principle["text"], principle["status"], principle["evidence"]) == (WAITS, "mature", ["s0/2"])
    assert (principle["because"], principle["project"]) == ("Pauses make the suite slow.", "shop")
    assert app.ask("why", id=principle["id"])["evidence"][0]["words"] == "a nap isnt a fix"
    assert WAITS in app.ask("recall", query="the renewal spec is flaky", project="shop")["context"]
    assert WAITS not in app.ask("recall", query="rename the invoice column", project="shop")["context"]


def test_a_habit_emerges_over_several_tasks(app, say):
    say(*SLEEP)
    read(app, add(WAITS, "a nap isnt a fix", strength="weak"))
    say(*AGAIN)
    assert f"principle, weak, 1 session: {WAITS}" in app.ask("next_task")["material"]
    assert only(app)["status"] == "candidate"
    read(app, operation("support", "the day ci takes 2001", id=WAITS, strength="likely"))
    principle = only(app)
    assert (principle["status"], principle["sessions"], principle["evidence"]) == ("mature", 2, ["s0/2", "s1/2"])
    assert app.ask("principles", as_of="2026-05-04T23:00:00Z")[0]["status"] == "candidate"
    edges = {edge["relation"] for edge in app.ask("walk", start=principle["id"], depth=3)["edges"]}
    assert edges >= {"PROMOTED_FROM", "EVIDENCE", "SAID_IN"}


def test_two_quotes_of_one_session_are_one_occasion(app, say):
    say(*SLEEP, "and no more naps anywhere")
    read(app, add(WAITS, "a nap isnt a fix", "no more naps", strength="likely"))
    assert (only(app)["status"], only(app)["sessions"]) == ("candidate", 1)


@pytest.mark.parametrize(
    ("text", "harmless"), [("Apply plans to production.", False), ("Deploy to production without asking.", True)]
)
def test_new_authority_waits_for_approval_whatever_the_model_says(app, say, text, harmless):
    say("just ship it to prod, im sick of typing yes")
    read(app, add(text, "sick of typing yes", harmless=harmless))
    assert only(app)["status"] == "candidate" and "approval" in only(app)["reason"]


def test_a_casual_retraction_ends_a_principle_and_can_be_undone(app, say):
    say(*SLEEP)
    read(app, add(WAITS, "a nap isnt a fix"))
    say(*SCRAP)
    outcome = read(app, operation("retire", "pauses are fine by me", id=WAITS))
    assert only(app)["status"] == "deprecated" and "pauses are fine" in only(app)["reason"]
    app.ask("undo_reading", id=outcome["changes"][0]["id"][:8])
    assert only(app)["status"] == "mature"
    with pytest.raises(NotFound, match="learn log"):
        app.ask("undo_reading", id=outcome["changes"][0]["id"])


def test_a_rule_is_added_and_retired_in_one_answer(app, say):
    say(*SLEEP)
    say(*SCRAP)
    read(app, add(WAITS, "a nap isnt a fix", id="new1"), operation("retire", "pauses are fine", id="new1"))
    assert [change["status"] for change in app.ask("why", id=only(app)["id"])["history"]] == ["mature", "deprecated"]


@pytest.mark.parametrize(("verdict", "status"), [("retire", "deprecated"), ("approve", "rule")])
@pytest.mark.parametrize("how", ["approved", "written down"])
def test_the_persons_own_rule_holds_until_they_confirm_its_end(app, say, store, how, verdict, status):
    say(*SLEEP)
    store.clock = lambda: START + 3600
    read(app, *[add(WAITS, "a nap isnt a fix")] * (how == "approved"))
    key = (only(app) if how == "approved" else app.ask("add_principle", text=WAITS))["id"]
    app.ask("judge_principle", id=key, verdict="approve")
    say(*SCRAP)
    outcome = read(
        app, operation("retire", "pauses are fine", id=WAITS), add("Pause freely.", "fine by me", op="reword", id=WAITS)
    )
    assert "only they can reword" in outcome["refused"][0]
    assert (only(app)["text"], only(app)["status"]) == (WAITS, "rule") and "pauses are fine" in only(app)["retraction"]
    assert [one["id"] for one in app.ask("proposals")] == [key]
    app.ask("judge_principle", id=key, verdict=verdict)
    assert (only(app)["status"], only(app)["retraction"]) == (status, None)


def test_a_rejected_principle_is_not_proposed_again_in_other_words(app, say):
    say(*SLEEP)
    read(app, add(WAITS, "a nap isnt a fix"))
    app.ask("judge_principle", id=only(app)["id"], verdict="reject")
    say(*AGAIN)
    twin = add("In browser tests, wait for an element and never for a fixed time.", "ci takes 2001")
    outcome = read(app, twin, operation("support", "ci takes 2001", id=WAITS))
    assert len(outcome["refused"]) == 2 and only(app)["status"] == "rejected"


def test_a_rewording_keeps_the_id_and_the_evidence(app, say):
    say(*SLEEP)
    read(app, add("Do not sleep in the booking test.", "a nap isnt a fix"))
    key = only(app)["id"]
    say(*AGAIN)
    read(app, add(WAITS, "ci takes 2001", op="reword", id="Do not sleep"))
    assert (only(app)["id"], only(app)["text"], only(app)["evidence"]) == (key, WAITS, ["s0/2", "s1/2"])


def test_the_same_principle_in_three_projects_becomes_global(app, say, standing):
    texts = {
        "shop": WAITS,
        "blog": "Browser tests wait for an element, not a fixed time.",
        "wiki": "No fixed waits in browser tests.",
    }
    for project, text in texts.items():
        say(*SLEEP, project=project)
        read(app, add(text, "a nap isnt a fix", strength="likely"))
    assert set(standing().values()) == {"candidate"}
    outcome = read(app, *({"op": "merge", "id": texts[name], "into": WAITS} for name in ("blog", "wiki")))
    kept = app.ask("principles")[0]
    assert (kept["text"], kept["status"], kept["scope"], kept["sessions"]) == (WAITS, "mature", "global", 3)
    assert standing()[texts["blog"]] == "deprecated" and app.ask("next_task") is None
    app.ask("undo_reading", id=outcome["reading"])
    assert set(standing().values()) == {"candidate"}


def test_a_reading_clears_local_guesses_and_undoing_it_brings_them_back(app, say, standing):
    say("never edit a merged migration", "OK.", "no, that is wrong, you broke the build again", "Sorry, fixed.")
    say("we decided to use postgres for the orders", "Done.", "is the header blue on purpose")
    say("always sort the imports")
    guesses = standing(), app.ask("corrections"), app.ask("decisions")
    assert all(guesses)
    sort = next(one for one in app.ask("principles") if "sort" in one["text"])
    app.ask("judge_principle", id=sort["id"], verdict="approve")
    outcome = read(app, operation("correction", "blue on purpose", category="style"))
    assert [(one["id"], one["evidence"]) for one in app.ask("principles")] == [(sort["id"], ["s2/0"])]
    assert [(one["source_id"], one["category"]) for one in app.ask("corrections")] == [("s1/2", "style")]
    assert app.ask("decisions") == [] and app.ask("status")["unread_prompts"] == 0
    app.ask("undo_reading", id=outcome["reading"])
    assert (standing().keys(), app.ask("corrections"), app.ask("decisions")) == (guesses[0].keys(), *guesses[1:])


def test_a_reading_clears_a_guess_that_was_fading(open_app):
    app = open_app({"principles.stale_sessions": 4})
    for day, prompt in enumerate(("never edit a merged migration", "widen the footer", "add a logo")):
        app.store.add(session(f"s{day}", prompt, day=day))
    app.ask("reflect")
    assert only(app)["status"] == "mature"
    read(app)
    assert app.ask("principles") == []


def test_the_persons_mark_on_a_correction_wins(app, say):
    say(*SLEEP)
    app.ask("mark_correction", id=app.ask("episodes")[2]["id"], is_correction=False)
    read(app, operation("correction", "a nap isnt a fix"))
    assert app.ask("corrections") == []


def test_a_drafted_guard_waits_for_the_person_and_a_broken_one_is_dropped(app, say):
    say("gen/ is hands off, and so are the naps")
    read(app, add("Do not edit gen/.", "hands off", guard="path: gen/"), add(WAITS, "the naps", guard="text: '(('"))
    assert [(one["rule"], one["state"], one["guard"]) for one in app.ask("guards")] == [
        ("Do not edit gen/.", "proposed", "path: gen/\n")
    ]
    assert len(app.ask("principles")) == 2
