"""Every change of the person's is one step, and undoing it leaves the memory as it was."""

import threading

import pytest
from cognition.kit import findings
from support.history import session
from support.marked_memory import marked_records
from support.product import eventually

from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import pipelines


def all_of(app):
    """All that the person can see of the memory."""
    lists = ("principles", "guards", "seeds", "tensions", "muted", "corrections")
    shown = {op: app.ask(op) for op in lists}
    shown |= {op: app.ask(op, history=True) for op in ("decisions", "knowledge")}
    shown["history"] = [app.ask("why", id=one["id"])["history"] for one in shown["principles"]]
    return shown | {"episodes": app.texts()}


def test_each_change_is_one_step_that_is_safe_to_repeat_and_undone_exactly(app, memory):
    findings(app.store)
    (seed, *_), rule = app.ask("daydream"), memory["principle"]
    note = app.ask("remember", text="We decided to use Kafka for the audit events", project="shop")["id"]
    guarded = app.ask("add_principle", text="Never run git push --force")["id"]
    app.ask("accept_guard", principle=guarded)
    app.ask("add_principle", text="Always use tabs")
    app.time += 1
    spaces = app.ask("add_principle", text="Never use tabs", project="blog")["id"]
    app.ask("reflect")
    (tension,) = app.ask("tensions")
    changes = [
        ("add_principle", {"text": "Sign every commit", "until": "2030-01-01"}),
        *(("judge_principle", {"id": rule, "verdict": verdict}) for verdict in ("approve", "reject", "retire")),
        ("edit_principle", {"id": rule, "text": "Leave terraform to me", "everywhere": True, "approve": True}),
        ("edit_principle", {"id": guarded, "until": "2030-01-01"}),
        ("edit_principle", {"id": guarded, "text": "Avoid force pushing, it destroys work"}),
        ("accept_guard", {"principle": rule}),
        ("lift_guard", {"principle": guarded}),
        ("lift_guard", {"principle": guarded, "once": True}),
        *(("judge_decision", {"id": memory["new"], "verdict": verdict}) for verdict in ("confirm", "close", "dismiss")),
        ("judge_decision", {"id": memory["old"], "verdict": "reopen"}),
        ("record_decision", {"text": "Use SQLite for orders", "corrects": memory["new"], "by": "user"}),
        ("record_decision", {"text": "Outsource the orders", "replaces": memory["new"], "by": "user"}),
        *(("judge_seed", {"id": seed["id"], "verdict": verdict}) for verdict in ("keep", "drop")),
        *(("settle_tension", {"id": tension["id"], "keep": keep}) for keep in ("both", spaces)),
        *(("mark", {"id": memory[name], "verdict": "mute"}) for name in ("fact", "facts/3", "principle")),
        ("mark_correction", {"id": memory["rule/2"], "is_correction": False}),
        ("mark_correction", {"id": memory["other/0"], "is_correction": True}),
        ("remember", {"text": "We decided to use RabbitMQ for the mail queue"}),
        *(("edit_memory", {"id": key, "text": "Use DuckDB"}) for key in (memory["new"], memory["fact"], note)),
    ]
    before = all_of(app)
    for op, arguments in changes:
        app.time += 100
        steps = len(app.ask("steps", limit=100))
        step = app.ask(op, **arguments)["step"]
        if op != "settle_tension" and "corrects" not in arguments and arguments.get("verdict") != "dismiss":
            assert app.ask(op, **arguments)["step"] == step, op  # the others find nothing left to change, and say so
        app.ask("reflect")
        latest, *others = app.ask("steps", limit=100)
        assert (latest["id"], latest["can_undo"], len(others)) == (step, True, steps), op
        assert all_of(app) != before, op
        assert app.ask("undo", request=step) == app.ask("undo", request=step) == app.ask("undo", step=step[:8])
        assert all_of(app) == before, (op, arguments)
        app.ask("reflect")
        assert all_of(app) == before, (op, arguments)


def test_undo_leaves_earlier_steps_refuses_to_skip_one_and_survives_a_restart(app, open_app, memory):
    rule = memory["principle"]
    reworded = app.ask("edit_principle", id=rule, text="Do not run terraform apply")["step"]
    app.ask("edit_principle", id=rule, everywhere=True)
    muted = app.ask("mark", id=memory["fact"], verdict="mute")["step"]
    app.ask("judge_principle", id=rule, verdict="reject")
    app.ask("mark", id=memory["lesson"], verdict="mute", for_agent=True)

    app = open_app()
    with pytest.raises(SoulgraphError, match="later step depends on it: Rejected"):
        app.ask("undo", step=reworded)
    assert [one["can_undo"] for one in app.ask("steps")] == [True, True, False, False]
    assert [one["item"] for one in app.ask("steps", project="blog")] == [rule, rule]
    app.ask("undo", step=muted)
    assert app.ask("undo")["text"] == 'Rejected "Do not run terraform apply".'
    (now,) = app.ask("principles")
    assert (now["text"], now["scope"], now["status"]) == ("Do not run terraform apply", "global", "mature")
    assert [one["id"] for one in app.ask("muted")] == [memory["lesson"]]

    app.ask("judge_principle", id=rule, verdict="reset")
    app.ask("undo")
    assert app.ask("principles") == [now]
    app.ask("undo"), app.ask("undo")
    with pytest.raises(SoulgraphError, match="nothing to undo"):
        app.ask("undo")


@pytest.mark.parametrize("how", ["query", "project", "id"])
def test_no_step_or_rewording_keeps_forgotten_words_and_forget_cannot_be_undone(app, how):
    app.store.add(session("s", "let's use MySQL for the Zorblat database", "OK.", "we'll use Redis for Zorblat jobs"))
    app.ask("reflect")
    other = app.ask("add_principle", text="Sign every commit")["step"]
    first, second = app.ask("decisions")
    app.ask("edit_memory", id=first["id"], text="Use MariaDB")
    app.ask("judge_decision", id=second["id"], verdict="dismiss")
    rule = app.ask("add_principle", text="Never run zorblat reset", project="shop")["id"]
    app.ask("accept_guard", principle=rule, form="command: zorblat reset")
    app.ask("lift_guard", principle=rule)
    note = app.ask("remember", text="Zorblat is on port 1", project="shop")["id"]
    app.ask("edit_memory", id=note, text="It is on port 2")

    said = [one["id"] for one in app.ask("episodes") if "Zorblat" in one["text"]]
    requests = {"query": ["zorblat"], "project": ["shop"], "id": [first["id"], *said, rule, note]}
    for value in requests[how]:
        app.ask("forget", **{how: value}, confirm=True)
    assert marked_records(app.store) == []
    with pytest.raises(SoulgraphError, match="`forget` erases for good"):
        app.ask("undo")
    assert app.ask("undo", step=other)["undone"]


def test_a_change_gets_in_between_the_steps_of_a_reflection(app, memory, monkeypatch):
    happened = []
    change = threading.Thread(target=lambda: app.ask("judge_principle", id=memory["principle"], verdict="approve"))

    def first(store):
        change.start()
        eventually(lambda: store._reflecting._urgent)

    def second(store):
        happened.append(app.ask("principles")[0]["status"])

    monkeypatch.setattr(pipelines, "REFLECTION", [first, second])
    app.ask("reflect")
    change.join()
    assert happened == ["rule"]


def test_a_step_is_undone_in_the_project_that_its_own_was_merged_into(app, memory):
    app.ask("edit_memory", id=memory["fact"], text="The replica listens on port 7755")
    app.ask("judge_decision", id=memory["new"], verdict="dismiss")
    app.ask("merge_projects", source="shop", target="blog", confirm=True)
    app.ask("undo"), app.ask("undo")
    assert [one["id"] for one in app.ask("decisions", project="blog")] == [memory["new"]]
    assert ["6644" in one["text"] for one in app.ask("knowledge", project="blog", kind="fact")] == [True]
