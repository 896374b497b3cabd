from dataclasses import replace

import pytest
from cognition.kit import LEAK, POOL, checkout, findings, lesson, work
from support import read
from support.model import Model

from soulgraph.core.errors import SoulgraphError
from soulgraph.reflection.findings import Findings

OPEN = "Added the import job. The worker still runs out of Redis connections under load, and the cause is not found."


def open_problem(store):
    """A lesson of one project, and a session of another that ended on the same trouble."""
    said = work(store, "s2", "Add the import job", "Added it.", project="blog", day=1)
    return lesson(store, "shop", POOL), read.summary(store, said, OPEN)


def test_one_lesson_in_two_projects_becomes_one_seed_once(app):
    shop, blog, _ = findings(app.store)
    (seed,) = app.ask("daydream")
    assert (seed["group"], seed["status"], seed["project"]) == ("topic_lab", "new", None)
    assert set(seed["evidence"]) == {*shop.evidence, *blog.evidence}
    assert shop.text in seed["text"] and blog.text in seed["text"]
    assert [step["id"] for step in seed["path"]] == [shop.id, "", blog.id]
    assert app.ask("daydream") == []
    for verdict, status in (("keep", "kept"), ("drop", "dropped")):
        assert app.ask("judge_seed", id=seed["id"][:8], verdict=verdict)["status"] == status
        assert app.ask("daydream") == []
    assert app.ask("seeds", status="new") == []
    with pytest.raises(SoulgraphError, match="not a seed"):
        app.ask("judge_seed", id=shop.id, verdict="keep")


def test_nothing_comes_of_turns_that_only_sound_alike(app):
    assert app.ask("daydream") == []
    checkout(app.store)
    work(app.store, "s2", "look at this", f"The root cause: {POOL}")
    work(app.store, "s3", "look at this", f"The root cause: {LEAK}", project="blog")
    assert app.ask("daydream") == []
    assert "nothing" in app.ask("host_task", task="daydream")


def test_a_lesson_that_no_longer_holds_makes_no_seed(app):
    shop, *_ = findings(app.store)
    read.retire(app.store, shop)
    assert app.ask("daydream") == []


@pytest.mark.parametrize(("days", "seeds"), [(2, 0), (30, 1)])
def test_within_a_project_only_what_is_far_apart_counts(app, days, seeds):
    lesson(app.store, "shop", POOL)
    lesson(app.store, "shop", LEAK, day=days)
    assert len(app.ask("daydream")) == seeds


def test_an_isolated_project_is_joined_to_no_other(app):
    findings(app.store)
    app.store.projects.save(replace(app.store.projects.named("blog"), isolated=True))
    assert app.ask("daydream") == []
    assert "nothing" in app.ask("host_task", task="daydream")


def test_a_pair_that_may_only_share_a_topic_waits_for_a_writer(app):
    known, summary = open_problem(app.store)
    assert app.ask("daydream") == [] and app.ask("seeds") == []
    material = app.ask("host_task", task="daydream")["material"]
    assert POOL in material and OPEN in material
    with pytest.raises(SoulgraphError, match="both memories"):
        app.ask("host_task", task="daydream", text=f"Release them in blog too [{known.id[:8]}].")
    text = f"Release them in blog too [{known.id[:8]}, {summary.id[:8]}]."
    (seed,) = app.ask("host_task", task="daydream", text=text)["saved"]
    assert (seed["by"], seed["text"], seed["status"]) == ("agent", text, "new") and app.ask("seeds") == [seed]
    app.store.cached(Findings).remove([summary])
    app.ask("reflect")
    assert app.ask("seeds") == []


def test_a_saved_note_is_offered_too_and_a_pair_passed_over_never_returns(app):
    app.ask("save", text=POOL, project=app.store.projects.resolve(checkout(app.store)[0].place).name)
    read.summary(app.store, work(app.store, "s2", "Add the import job", "Added it.", project="blog"), OPEN)
    assert POOL in app.ask("host_task", task="daydream")["material"]
    assert app.ask("host_task", task="daydream", text="NOTHING") == {"saved": []}
    assert "nothing" in app.ask("host_task", task="daydream")


def test_the_model_writes_a_seed_of_a_draft(open_app):
    with Model() as model:
        app = model.agreed(open_app)
        known, summary = open_problem(app.store)
        text = f"Release them in blog too [{known.id[:8]}][{summary.id[:8]}]."
        model.answers["Text"] = lambda prompt: {"text": text}
        assert [(seed["by"], seed["text"]) for seed in app.ask("daydream")] == [("model", text)]


def test_a_pair_that_the_model_passes_over_is_dropped(open_app):
    with Model() as model:
        app = model.agreed(open_app)
        findings(app.store)
        model.answers["Text"] = lambda prompt: {"text": "NOTHING"}
        assert app.ask("daydream") == []
        assert [seed["status"] for seed in app.ask("seeds")] == ["dropped"]
