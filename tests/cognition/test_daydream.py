from dataclasses import replace

import pytest
from cognition.kit import checkout, findings, work
from support.model import Model

from soulgraph.config.errors import SoulgraphError

LEAK = "The problem is that background workers leak Redis connections until the pool runs out and requests hang."
POOL = "The root cause is that the Redis connection pool is exhausted when workers never release connections."


def test_like_findings_in_two_projects_become_one_seed_once(app):
    shop, blog, _ = findings(app.store)
    (seed,) = app.ask("daydream")
    assert (seed["group"], seed["status"], seed["project"]) == ("topic_lab", "new", None)
    assert set(seed["evidence"]) == {shop.source_id, blog.source_id}
    assert shop.text in seed["text"] and blog.text in seed["text"]
    assert {seed["path"][0]["id"], seed["path"][-1]["id"]} == {shop.id, blog.id}
    assert [(step["kind"], step["label"]) for step in seed["path"][1:-1]] == [("entity", "Redis")]
    assert app.ask("daydream") == []
    for verdict, status in (("keep", "kept"), ("drop", "dropped")):
        assert app.ask("judge_seed", id=seed["id"][:8], verdict=verdict)["status"] == status
        assert app.ask("daydream") == []
    assert app.ask("seeds", status="new") == []
    with pytest.raises(SoulgraphError, match="not a seed"):
        app.ask("judge_seed", id=shop.id, verdict="keep")


def test_nothing_comes_of_an_empty_memory_or_of_unlike_ones(app):
    assert app.ask("daydream") == []
    checkout(app.store)
    work(app.store, "s2", "look at this", LEAK, project="blog")
    assert app.ask("daydream") == []
    assert "nothing" in app.ask("host_task", task="daydream")


@pytest.mark.parametrize(("days", "seeds"), [(2, 0), (30, 1)])
def test_within_a_project_only_what_is_far_apart_counts(app, days, seeds):
    work(app.store, "s1", "look at this", POOL)
    work(app.store, "s2", "look at this", LEAK, day=days)
    assert len(app.ask("daydream")) == seeds


def test_an_isolated_project_is_joined_to_no_other(app):
    findings(app.store)
    app.store.projects.save(replace(app.store.projects.named("blog"), isolated=True))
    assert app.ask("daydream") == []


def test_the_host_agent_develops_a_pair_by_citing_both_ends(app):
    shop, blog, _ = (message.id[:8] for message in findings(app.store))
    assert "Pair 1" in app.ask("host_task", task="daydream")["material"]
    with pytest.raises(SoulgraphError, match="both memories"):
        app.ask("host_task", task="daydream", text=f"Share one pool wrapper [{shop}].")
    (seed,) = app.ask("host_task", task="daydream", text=f"Share one pool wrapper [{shop}, {blog}].")["saved"]
    assert (seed["by"], len(seed["path"])) == ("agent", 3) and app.ask("seeds") == [seed]


def test_a_pair_that_the_model_passes_over_is_dropped(open_app):
    with Model() as model:
        app = model.agreed(open_app)
        findings(app.store)
        model.answers["Text"] = lambda prompt: {"text": "NOTHING"}
        assert app.ask("daydream") == []
        assert [seed["status"] for seed in app.ask("seeds")] == ["dropped"]
