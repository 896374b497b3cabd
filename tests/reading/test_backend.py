"""Reading through the model back end: by command, and in the background."""

import json
import time

import pytest
from support.history import DAY, START, session, write_messages, write_transcript
from support.model import completion
from support.product import eventually
from support.reader import add, answering

from soulgraph.config.settings import save_settings
from soulgraph.core.messages import Action
from soulgraph.daemon.model_worker import run_due_jobs
from soulgraph.reflection import context_budget

DRAFTS = add("Open pull requests as drafts.", "PRs go up as drafts")


@pytest.fixture
def model(model):
    model.answers["ConversationAnswer"] = answering(DRAFTS)
    return model


def chatter(name, prompts, **where):
    turns = [text for n in range(prompts) for text in (f"step {n} of {name} please", "Done. " + "And so on. " * 80)]
    return session(name, *turns, **where)


@pytest.fixture
def history(product, model, scratch):
    said = [*session("a", "PRs go up as drafts ok", "OK."), *chatter("b", 3, project="blog", day=1)]
    product.run("import", write_messages(scratch / "m.jsonl", said))
    save_settings(product.home, model.settings | {"model.background": False})


def test_learn_asks_first_reads_the_busiest_project_first_and_then_has_nothing_to_do(product, model, history):
    refused = product.run("learn", check=False)
    assert refused.returncode and "4 prompts: about 3 calls" in refused.stderr and "What is sent" in refused.stderr
    assert model.requests == []
    shown = product.run("learn", "--yes").stdout
    assert "Open pull requests as drafts.  (shop)" in shown and "“PRs go up as drafts”" in shown
    assert model.asked == ["ConversationAnswer"] * 2 and model.sent.index("in blog") < model.sent.index("in shop")
    assert product.ask("learn", "--yes")["calls"] == 0
    change = product.ask("learn", "log")[-1]["changes"][0]
    assert "as drafts" in product.run("learn", "undo", change["id"][:8]).stdout
    assert product.ask("principles") == []


def test_learning_one_project_agrees_to_nothing_else(product, model, history):
    assert product.ask("learn", "--project", "shop", "--yes")["applied"] == {"add": 1}
    product.run("model", "run")
    assert len(model.requests) == 1 and product.ask("status")["unread_prompts"] == 3


def test_a_failing_project_is_named_and_the_others_are_read(product, model, history):
    model.replies = [completion("I would rather not.")]
    done = product.run("learn", "--yes", check=False)
    assert done.returncode and "not in the form asked for" in done.stderr
    assert product.ask("status")["unread_prompts"] == 3
    assert [one["project"] for one in product.ask("learn", "log")] == ["shop"]
    assert product.ask("learn", "--yes")["prompts"] == 3


def test_init_with_yes_sends_nothing(product, model, scratch):
    write_transcript(scratch / "shop", "a", "PRs go up as drafts ok", "OK.")
    product.home.create()
    save_settings(product.home, model.settings)
    shown = product.run("init", "--yes").stdout
    assert "1 prompt: about 1 call" in shown and "Nothing was sent" in shown
    product.run("model", "run")
    assert model.requests == []


def test_without_a_back_end_learn_names_the_other_way(product):
    assert "/mcp__soulgraph__learn" in product.run("learn", "--yes", check=False).stderr


def read_all(app):
    app.ask("agree_to_reading")
    for project in app.ask("model_estimate")["projects"]:
        while app.ask("read_next", project_id=project["id"]):
            pass


def test_the_same_memory_gives_the_same_requests(with_model, model, scratch, monkeypatch):
    said = [*session("a", "PRs go up as drafts ok", "OK.", "never edit a merged migration"), *chatter("b", 99, day=1)]
    runs = []
    for home, messages, now in (("one", said, START + 9 * DAY), ("two", said[::-1], START + 400 * DAY)):
        monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / home))
        app, model.requests = with_model(now), []
        app.store.add(messages)
        if home == "one":
            app.ask("reflect")  # local guesses make no difference
        read_all(app)
        runs.append(model.sent)
    assert runs[0] == runs[1] and len(model.requests) > 1 and "lasting, 1 session: Open pull" in runs[0]


def test_a_task_has_plans_and_failures_but_not_the_agents_working(with_model, model):
    app = with_model()
    said = session("a", "fix the build", "Let me look at the config.", "x", "It was the lock file.")
    commands = [("make build", "failed"), ("ls", "ok"), ("make build LOCKED=0", "ok")]
    actions = [Action(c, "a", START + n + 1, "Bash", command=c, outcome=how) for n, (c, how) in enumerate(commands)]
    app.store.add([said[0], said[1], said[3]], actions)
    read_all(app)
    assert "(failed: make build; later worked: make build LOCKED=0)" in model.sent
    assert "lock file" in model.sent and "look at the config" not in model.sent


def test_every_request_fits_a_small_model_and_nothing_is_skipped(with_model, model):
    app = with_model(context_tokens=8000)
    app.store.add([*chatter("a", 40), *session("b", "語" * 2400 + "\n" + "話" * 9000, "語" * 9000, day=1)])
    read_all(app)
    sizes = [
        context_budget.tokens("".join(one["content"] for one in request["messages"])) for request in model.requests
    ]
    assert max(sizes) <= 6100 and all(f"step {n} of a" in model.sent for n in range(40))
    assert app.ask("status")["unread_prompts"] == 0


def test_a_cut_off_answer_keeps_its_whole_operations_and_the_rest_is_asked_again_in_halves(with_model, model):
    app = with_model(context_tokens=100_000)
    app.store.add([*session("a", "PRs go up as drafts ok"), *chatter("b", 59, day=1)])
    whole = json.dumps({"operations": [DRAFTS | {"evidence": [{"message": "m1", "quote": "as drafts"}]}] * 2})
    model.replies = [completion(whole[:-30], finish_reason="length")]
    read_all(app)
    assert len(model.requests) == 3 and app.ask("status")["unread_prompts"] == 0
    assert [(one["text"], one["evidence"]) for one in app.ask("principles")] == [(DRAFTS["text"], ["a/0"])]


def test_the_background_waits_for_a_session_to_end_and_leaves_the_history_alone(with_model, model):
    app = with_model()
    app.store.add([*session("old", "an old secret plan", day=-9), *session("a", "PRs go up as drafts ok", "OK.")])
    app.time = START + 120
    assert run_due_jobs(app.store) == START + 1800 and model.requests == []
    app.hook("SessionEnd", session_id="a")
    run_due_jobs(app.store)
    assert len(app.ask("principles")) == 1 and "old secret" not in model.sent
    app.ask("undo_reading", id=app.ask("reading_log")[0]["id"])
    run_due_jobs(app.store)
    assert len(model.requests) == 1


def test_a_backfill_stops_at_the_cap_says_so_and_resumes_after_a_restart(with_model, model):
    app = with_model(START + 9 * DAY, daily_calls=1, context_tokens=100_000)
    app.store.add(chatter("a", 100))
    assert app.ask("model_backfill")["calls"] == 2
    assert "cap" in app.ask("model_run")["queue"]["problem"]
    notices = [app.hook("SessionStart", session_id=name).get("systemMessage", "") for name in "ab"]
    assert ["held up" in notice for notice in notices] == [True, False]
    app = with_model(START + 10 * DAY, daily_calls=1, context_tokens=100_000)
    run_due_jobs(app.store)
    assert len(model.requests) == 2 and app.ask("status")["unread_prompts"] == 0


def test_someone_who_had_a_back_end_agrees_again_first(open_app, with_model, model):
    open_app().store.state.set("model:since", START - DAY)
    app = with_model(START + DAY)
    app.store.add(session("a", "PRs go up as drafts ok", "OK."))
    assert "soulgraph learn" in app.ask("model_run")["queue"]["problem"] and model.requests == []
    app.ask("model_backfill")
    assert app.ask("model_run")["queue"]["problem"] is None and len(app.ask("principles")) == 1


def test_the_daemon_reads_an_ended_session_by_itself(product, model, scratch):
    product.home.create()
    save_settings(product.home, model.settings)
    product.run("reflect")
    fields = write_transcript(scratch / "shop", "a", "PRs go up as drafts ok", day=(time.time() - START) / DAY)
    product.hook("SessionEnd", **fields)
    assert eventually(lambda: product.call("principles"))[0]["text"] == DRAFTS["text"]
