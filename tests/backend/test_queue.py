"""Work for the model waits, is retried and is never lost."""

import pytest
from support.history import DAY, START, session, write_messages
from support.model import completion
from support.product import eventually

from soulgraph.config.settings import save_settings
from soulgraph.core.paths import Home
from soulgraph.daemon import model_worker
from soulgraph.daemon.model_worker import run_due_jobs
from soulgraph.llm import queue
from soulgraph.reflection.reading import by_backend

SAID = session("a", "let's use postgres for the database, we need transactions", "Done.")
FAILURES = {
    "time-out": {"delay": 5},
    "rate limit": {"status": 429, "headers": {"Retry-After": "30"}},
    "server error": {"status": 500, "body": {"error": {"message": "choked on: we need transactions"}}},
    "refusal": completion(None, message={"content": None, "refusal": "I can't."}),
    "not JSON": completion("Sure! Here you go."),
    "wrong shape": completion({"operations": "we need transactions"}),
    "not a completion": {"body": "<html>"},
}


def with_work(with_model, **settings):
    app = with_model(**settings)
    app.ask("model_backfill")
    app.store.add(SAID)
    app.time = START + 3600
    app.ask("reflect")
    by_backend.enqueue(app.store)
    return app


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_loses_nothing(model, with_model, name):
    settings = {"timeout_seconds": 1.5} if name == "time-out" else {}
    app = with_work(with_model, **settings)
    model.replies = [FAILURES[name]]
    queue.work(app.store, model_worker.JOBS)
    status = app.ask("status")["model"]
    assert status["failures"] >= 1 and status["waiting"] and status["problem"]
    assert "transactions" not in str(app.ask("model_status"))
    assert len(app.ask("decisions")) == 1

    asked = len(model.requests)
    assert queue.work(app.store, model_worker.JOBS) == 0 and len(model.requests) == asked  # it backs off
    app = with_model(time=app.time + 61, timeout_seconds=30)  # and survives a restart
    queue.work(app.store, model_worker.JOBS)
    assert app.ask("model_status")["queue"] == {"waiting": 0, "set_aside": 0, "paused_until": None, "problem": None}
    assert model.asked.count("ConversationAnswer") == 2


def test_a_job_that_keeps_failing_is_set_aside_but_kept(model, with_model):
    app = with_work(with_model)
    model.answers["ConversationAnswer"] = lambda prompt: "nonsense"
    waits = []
    while queue.work(app.store, model_worker.JOBS) or queue.next_due(app.store, model_worker.JOBS):
        waits.append(queue.next_due(app.store, model_worker.JOBS) - app.time)
        app.time += waits[-1]
    assert waits == [60, 240, 960, 3840, 15360]
    assert app.ask("model_status")["queue"]["set_aside"] == 1
    model.answers.clear()
    assert app.ask("model_run")["queue"]["set_aside"] == 0


def test_an_outage_blames_no_job(model, with_model):
    app = with_work(with_model)
    model.replies = [{"status": status} for status in (402, 408, 500, 503, 529)] * 2
    for _ in range(10):
        queue.work(app.store, model_worker.JOBS)
        assert not any(job["attempts"] for job in queue.jobs(app.store).values())
        app.time = queue.next_due(app.store, model_worker.JOBS)
    assert len(model.requests) == 10 and app.ask("model_status")["queue"]["set_aside"] == 0
    assert queue.work(app.store, model_worker.JOBS) == 1


def test_history_is_sent_only_by_a_backfill_which_resumes_after_the_cap(model, with_model):
    app = with_model(time=START + DAY, daily_calls=1)
    app.store.add([*SAID, *session("b", "add a footer", project="blog")])
    app.ask("reflect")
    app.ask("model_run")
    estimate = app.ask("model_estimate")
    assert estimate["items"] == {"prompts": 2} and estimate["days"] > 1
    assert app.ask("model_estimate", since="2030-01-01")["calls"] == 0
    assert model.requests == []

    app.ask("model_backfill")
    assert "cap of 1 calls" in app.ask("model_run")["queue"]["problem"]
    assert len(model.requests) == 1 and app.ask("model_estimate")["items"] == {"prompts": 1}
    app.time += DAY
    assert run_due_jobs(app.store) is None and app.ask("model_estimate")["calls"] == 0


def test_extraction_waits_for_its_batch_to_fill(model, with_model):
    app = with_model(extraction=True)
    app.ask("save", text="The ledger is kept in postgres.")
    app.time += 120
    run_due_jobs(app.store)
    assert "CombinedExtraction" not in model.asked
    app.time += 3600
    run_due_jobs(app.store)
    assert "CombinedExtraction" in model.asked


def test_the_daemon_works_through_a_backfill_once_it_is_agreed(model, product, scratch):
    save_settings(Home(), model.settings)
    product.run("import", write_messages(scratch / "m.jsonl", session("a", SAID[0].text, day=-2000)))
    product.run("reflect")
    refused = product.run("model", "backfill", check=False)
    assert refused.returncode and "1 prompt: about" in refused.stderr and "postgres" not in model.sent
    product.run("model", "backfill", "--yes")
    eventually(lambda: "postgres" in model.sent and not product.call("model_status")["queue"]["waiting"])
