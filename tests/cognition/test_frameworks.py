import pytest
from cognition.kit import at, work
from support import read
from support.model import Model

from soulgraph.cognition import schedule
from soulgraph.cognition.frameworks import tiers
from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import model_worker
from soulgraph.graph import items
from soulgraph.llm import queue
from soulgraph.reflection.principles import verdicts

PAGES = ["invoice", "login", "profile", "search", "basket", "admin", "billing", "report"]
UNTESTED = "You said it was done, but it's still broken. It doesn't work."
EDIT, TEST = (0, "/src/page.py", "ok"), (0, "pytest -q", "ok")


def meet(app, day, reaction, calls=(EDIT,)):
    """One session: a request, the agent's work, and how the person took it."""
    ask = f"Add pagination to the {PAGES[day % len(PAGES)]} page"
    said = work(
        app.store, f"s{day}", ask, "Done, all fixed and working.", reaction, "Understood.", calls=calls, day=day
    )
    if reaction == UNTESTED:
        read.correction(app.store, said[2], "premature_done")
    at(app.store, day, 18)
    return said[2]


def stage(app, name):
    return app.ask("frameworks", name=name)[0]["stage"]


def test_evidence_alone_validates_one_framework_and_retires_another(open_app):
    app = open_app({"cognition.quick_signals": 1})
    at(app.store, -1)
    app.ask("add_starters")
    app.ask("add_framework", text="Add a docstring to every function.")
    objections = [
        "Don't add a docstring to every function.",
        "Stop adding docstrings to functions.",
        "No, never add docstrings to functions",
    ]
    seen, proof = [], []
    for day, objection in enumerate(objections):
        proof.append(meet(app, day, "Thanks, that works now.", calls=(EDIT, TEST)).source_id)
        work(app.store, f"o{day}", "Write the parser", "Wrote it, with docstrings.", objection, "Removed.", day=day)
        app.ask("reflect")
        schedule.follow_changes(app.store)
        seen.append((stage(app, "Run the tests"), stage(app, "docstring")))
    assert seen == [("observed", "hypothesis"), ("observed", "hypothesis"), ("validated", "retired")]
    (validated,) = app.ask("frameworks", name="Run the tests")
    assert (validated["status"], validated["evidence"]) == ("mature", proof)
    context = app.context("SessionStart", source="startup")
    assert "calling the work done. (validated)" in context and "before fixing it. (unproven)" in context
    assert "Add a docstring" not in context
    assert "## Retired\n\n- Add a docstring" in app.ask("soul_read", file="FRAMEWORKS")["text"]

    app.ask("forget", session="s1", confirm=True)
    app.ask("reflect_tier", tier="quick")
    assert app.ask("frameworks", name="Run the tests")[0]["evidence"] == [proof[0], proof[2]]
    assert stage(app, "Run the tests") == "observed"


def test_the_agents_own_word_counts_half_and_once_a_day_and_never_validates(app):
    app.ask("add_starters")
    for day in (0, 0, 1, 2, 3, 4, 5):
        at(app.store, day)
        app.ask(
            "self_evaluate", summary=f"Went well {app.store.graph.last_seq}", framework="Run the tests", helped=True
        )
    (framework,) = app.ask("frameworks", name="Run the tests")
    assert (framework["stage"], framework["confirming"]) == ("hypothesis", 3)
    app.ask("self_report", signals=[{"type": "correction", "evidence": "Reproducing the bug with a test wasted time"}])
    assert app.ask("frameworks", name="Reproduce")[0]["contradicting"] == 0.5


def test_deep_reflection_proposes_from_history_and_only_later_evidence_proves(app):
    grounds = [meet(app, day, UNTESTED).source_id for day in range(3)]
    assert app.ask("reflect_tier", tier="quick")["changes"] == []
    assert "New hypothesis: “Run the tests" in app.ask("reflect_tier", tier="deep")["changes"][0]
    assert app.ask("reflect_tier", tier="deep")["changes"] == []
    (framework,) = app.ask("frameworks")
    assert (framework["stage"], framework["confirming"], framework["evidence"]) == ("hypothesis", 0, grounds)
    assert "Run the tests" not in app.context("SessionStart", source="startup")
    meet(app, 3, UNTESTED)
    app.ask("reflect_tier", tier="quick")
    assert stage(app, "Run the tests") == "observed"


def test_a_later_reading_is_weighed_though_quick_reflection_has_passed_its_session(app):
    at(app.store, -1)
    app.ask("add_starters")
    app.ask("add_framework", text="Add a docstring to every function.")
    said = meet(app, 0, "hm, what does this one do? and the page is blank")
    app.ask("reflect_tier", tier="quick")
    assert [stage(app, name) for name in ("Run the tests", "docstring")] == ["hypothesis"] * 2
    read.correction(app.store, said, "premature_done")
    read.rule(app.store, said, "Give every function a docstring.", strength="weak")
    app.ask("reflect")
    assert [stage(app, name) for name in ("Run the tests", "docstring")] == ["observed"] * 2


def test_a_practice_falls_only_where_it_mostly_failed(app):
    at(app.store, -1)
    app.ask("add_starters")
    turns = ["Add paging to the list", "Done.", "Add sorting to the list", "Done.", "Add export to the list", "Done."]
    calls = [(position, what, "ok") for position in (0, 2, 4) for what in ("/src/list.py", "pytest -q")]
    read.correction(app.store, work(app.store, "mostly", *turns, UNTESTED, calls=calls)[-1], "premature_done")
    app.ask("reflect_tier", tier="quick")
    assert app.ask("frameworks", name="Run the tests")[0]["contradicting"] == 0
    for day in (1, 2, 3):
        meet(app, day, UNTESTED, calls=(EDIT, TEST))
    app.ask("reflect_tier", tier="quick")
    assert stage(app, "Run the tests") == "retired"


def test_twins_are_merged_and_opposites_are_not(app):
    for text in ("Write short commit messages.", "Keep commit messages short.", "Never write short commit messages."):
        app.ask("add_framework", text=text)
    app.ask("self_evaluate", summary="It helped.", framework="Keep commit", helped=True)
    app.ask("reflect_tier", tier="deep")
    assert [stage(app, name) for name in ("Keep commit", "Never write")] == ["hypothesis"] * 2
    assert [one["text"] for one in app.ask("frameworks") if one["stage"] == "merged"] == [
        "Write short commit messages."
    ]
    with pytest.raises(SoulgraphError, match="proposed before"):
        app.ask("add_framework", text="Write short commit messages.")


def test_tiers_fall_due_by_counts_of_signals(open_app):
    app = open_app({"cognition.quick_signals": 2, "cognition.deep_signals": 3})
    ran = []
    for day in range(9):
        work(app.store, f"s{day}", "hello", "Hello.", "thanks", day=day)
        app.ask("reflect")
        ran.append(tiers.due(app.store))
        schedule.follow_changes(app.store)
    assert ran == [None, "quick", "deep", None, "quick", "deep", None, "quick", "meta"]


def test_meta_finds_the_principle_that_helped_and_slows_the_pace(app):
    at(app.store, 6)
    said = [meet(app, day, "hm").id for day in range(6)]
    verdicts.add(app.store, "Paginate with cursors.", origin="person", sources=said)
    for day in range(6, 12):
        meet(app, day, "hm")
    report = "\n".join(app.ask("reflect_tier", tier="meta")["changes"])
    assert "has reduced corrections: said in 6 of 6 sessions before it, and 0 of 6 since" in report
    assert tiers.thresholds(app.store) == {"quick": 30, "deep": 150, "meta": 450}


def test_each_tier_asks_its_own_model_whose_proposal_needs_two_sessions(open_app):
    with Model() as model:
        app = model.agreed(open_app, {"model.deep_name": "large", "cognition.quick_signals": 1})
        a, b = (meet(app, day, UNTESTED).id[:8] for day in range(2))
        answer = f"propose: Open the page in a browser first. [{a}][{b}]\npropose: Never sleep. [{a}]"
        model.answers["Text"] = lambda prompt: {"text": answer}
        app.ask("reflect_tier", tier="deep")
        (framework,) = app.ask("frameworks")
        assert (framework["text"], framework["project"]) == ("Open the page in a browser first.", "shop")
        answer = f"confirms [{framework['id'][:8]}] [{meet(app, 2, UNTESTED).id[:8]}][{a}]"
        app.ask("reflect")
        schedule.follow_changes(app.store)
        queue.work(app.store, model_worker.JOBS)
        assert app.ask("frameworks")[0]["confirming"] == 0.5
        asked = zip(model.requests, model.asked, strict=True)
        assert [request["model"] for request, title in asked if title == "Text"] == ["large", "mock"]


def test_the_host_agent_can_do_the_judging(app):
    a, b = (meet(app, day, UNTESTED).id[:8] for day in range(2))
    assert f"[{a}]" in app.ask("host_task", task="deep")["material"]
    with pytest.raises(SoulgraphError, match="no line starts with"):
        app.ask("host_task", task="deep", text=f"Interesting [{a}]")
    assert app.ask("host_task", task="deep", text=f"propose: Try it by hand. [{a}][{b}]")["changes"]


@pytest.mark.parametrize("keep", ["first", "both"])
def test_a_tension_is_shown_until_the_person_settles_it(app, keep):
    store = app.store
    meet(app, 0, "hm")
    work(store, "b", "hello", "Hi.", project="blog")
    shop, blog = (store.projects.named(name).id for name in ("shop", "blog"))
    first = verdicts.add(store, "Use pnpm to install packages.", origin="file", project_id=shop)
    at(store, 1)
    second = verdicts.add(store, "Use yarn to install packages.", origin="file", project_id=shop)
    verdicts.add(store, "Use npm to install packages.", origin="file", project_id=blog)
    schedule.follow_changes(store)
    (tension,) = app.ask("tensions")
    assert [one["id"] for one in tension["principles"]] == [first.id, second.id]
    assert [one.id for one in items.neighbours(store.graph, second.id, "TENSION_WITH")] == [first.id]
    assert "yet to settle" in app.ask("soul_context", project="shop")
    assert "yet to settle" not in app.ask("soul_context", project="blog")
    with pytest.raises(SoulgraphError, match="or both"):
        app.ask("settle_tension", id=tension["id"], keep="neither")
    settled = app.ask("settle_tension", id=tension["id"], keep=first.id if keep == "first" else keep)
    assert [one["status"] for one in settled["principles"]] == ["rule", "rejected" if keep == "first" else "rule"]
    assert app.ask("tensions") == []
