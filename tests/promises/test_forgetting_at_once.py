"""A `forget` waits for no reflection, reads only what is near the message, and erases the disk afterwards."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from support.history import START, session, write_messages
from support.marked_memory import marked_files, marked_records
from support.product import eventually

from soulgraph.core.messages import Action
from soulgraph.daemon import pipelines
from soulgraph.daemon.steps import reflecting
from soulgraph.graph import items, signals
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.signals import exchanges, step
from soulgraph.store import erasures, forgetting

NPM = "no, don't use npm here, use pnpm"
REGRET = session("s", "add a footer", "Added.", "no, never call Zorblat from the footer", "I will not call Zorblat.")
PATIENCE = 60  # seconds, after which a test that hangs fails


def test_a_forget_stops_a_reflection_that_has_read_the_words(app, monkeypatch):
    app.store.add(REGRET + session("t", "add zod", "Ran npm install.", NPM))
    has_read, is_forgotten, rounds = threading.Event(), threading.Event(), []

    def slow_step(store):
        rounds.append(exchanges.prompts_affected_by(store.graph, items.select(store.graph, "episode")))
        has_read.set()
        while not is_forgotten.wait(0.01):
            store.give_way()
        step.record(store, rounds[-1])

    monkeypatch.setattr(pipelines, "REFLECTION", [slow_step, reflecting.promote_principles])
    with ThreadPoolExecutor() as pool:
        reflection = pool.submit(pipelines.reflect, app.store)
        try:
            assert has_read.wait(PATIENCE)
            assert pool.submit(app.ask, "forget", id=REGRET[2].id).result(PATIENCE)["counts"]["episodes"] == 2
            assert len(rounds) == 1  # a preview leaves it alone
            pool.submit(app.ask, "forget", id=REGRET[2].id, confirm=True).result(PATIENCE)
            assert not reflection.done() and marked_files(app.store.home.root) == []
        finally:
            is_forgotten.set()
        assert reflection.result(PATIENCE) == {}
    assert len(rounds) == 2 and marked_records(app.store) == []
    assert [one["text"] for one in app.ask("corrections")] == [NPM]


def test_it_is_gone_from_every_answer_before_the_disk_is_erased(app):
    app.store.add(REGRET)
    app.ask("reflect")
    for principle in app.ask("principles"):
        app.ask("judge_principle", id=principle["id"], verdict="approve")
    app.ask("refresh_snapshot")

    def answers():
        return {
            "search": app.ask("search", query="call Zorblat")["results"],
            "recall": app.ask("recall", query="may the footer call it?", project="shop")["context"],
            "principles": app.ask("principles"),
            "corrections": app.ask("corrections"),
            "episodes": app.texts(),
        }

    assert all("Zorblat" in str(answer) for answer in answers().values())
    app.ask("forget", id=REGRET[2].id, confirm=True, wait=False)
    assert "Zorblat" not in str(answers()) and marked_records(app.store) == []
    assert app.ask("status")["erasing"] and marked_files(app.store.home.root)
    app.ask("purge")
    assert not app.ask("status")["erasing"] and marked_files(app.store.home.root) == []


def test_a_forget_that_comes_during_an_erasure_gets_one_of_its_own(app, monkeypatch):
    app.store.add(REGRET)
    erase = erasures.erase_traces

    def erase_and_forget_more(*arguments):
        erase(*arguments)
        app.ask("forget", query="zorblat", confirm=True, wait=False)

    with monkeypatch.context() as patch:
        patch.setattr(erasures, "erase_traces", erase_and_forget_more)
        app.ask("forget", id=REGRET[1].id, confirm=True)
    assert app.ask("status")["erasing"]
    app.ask("purge")
    assert marked_files(app.store.home.root) == []


def test_the_daemon_finishes_what_nobody_waits_for(product, scratch):
    product.run("import", write_messages(scratch / "messages.jsonl", REGRET))
    assert "gone from every answer" in product.run("forget", "--query", "add a footer", "--yes").stderr
    assert not product.call("status")["erasing"]
    product.call("forget", query="zorblat", confirm=True, wait=False)
    eventually(lambda: not product.call("status")["erasing"])
    assert marked_files(product.home.root) == []


def test_a_session_ten_times_as_long_is_not_read(app, monkeypatch):
    turns = ("fix page {}", "Page {} is fixed.", "no, don't cache view{}", "Uncached view{}.")
    short, long = (
        session(f"s{rounds}", *(turn.format(f"{rounds}x{n}") for n in range(rounds) for turn in turns), day=rounds)
        for rounds in (5, 50)
    )
    app.store.add(short + long)
    app.ask("reflect")
    updater, read, loaded = app.store.cached(PrincipleUpdater), items.read, []
    monkeypatch.setattr(items, "read", lambda *args, **kwargs: loaded.extend(found := read(*args, **kwargs)) or found)
    for messages in (short, long):
        loaded.clear()
        assert app.ask("forget", id=messages[6].id, confirm=True)["counts"]["episodes"] == 2
        assert len({one.id for one in loaded if one.kind == "episode"}) < 15
    assert app.store.cached(PrincipleUpdater) is updater


def test_a_message_that_no_principle_rests_on_does_not_wait_for_the_principles(open_app, monkeypatch):
    app = open_app()
    app.store.add(session("s", "call Zorblat", "Called Zorblat.") + session("t", "add zod", "Ran npm.", NPM))
    app.ask("reflect")
    app = open_app()
    monkeypatch.setattr(PrincipleUpdater, "__init__", lambda *_: 1 / 0)
    assert app.ask("forget", query="zorblat", confirm=True)["counts"]["episodes"] == 2


TALK = (
    *("add lodash to src/cart.py", "Ran npm install. Shall I use Postgres or SQLite?", "go with the first one"),
    *("Postgres it is.", NPM, "thanks, that worked", "no, you broke the cart", "Sorry. Fixed.", "lgtm", "Done."),
    *("add the footer to the cart", "The footer is in the cart.", NPM, "Switched."),
)
ROLES = "uauauuuauauaua"


@pytest.mark.parametrize("position", [1, 3, 4, 7, 10])
def test_the_result_is_that_of_reflecting_on_the_whole_session(open_app, position):
    app = open_app()
    said = [
        replace(one, role="user", via="prompt") if role == "u" else replace(one, role="assistant", via="reply")
        for one, role in zip(session("s", *TALK), ROLES, strict=True)
    ]
    edits = [(1, "", "import 'lodash'"), (601, "a", 'footer = "cart"\nend = 1'), (781, "footer = 'cart'\nend = 1", "b")]
    done = [Action(f"e{at}", "s", START + at, "Edit", path="/shop/cart.py", old=old, new=new) for at, old, new in edits]
    app.store.add(said + session("t", "add zod", "Ran npm install.", NPM, day=1), done)
    app.ask("reflect")

    def derived():
        found = [*signals.select(app.store.graph), *items.select(app.store.graph, "pattern")]
        return {one.id: replace(one, seq=0) for one in found}, app.ask("principles"), app.ask("decisions", history=True)

    app.ask("forget", id=said[position].id, confirm=True)
    mended = derived()
    app = open_app()
    app.store.revisit(["s", "t"])
    app.ask("reflect")
    assert derived() == mended


def test_a_principle_with_other_evidence_outlives_a_kill_late_in_the_forget(open_app, monkeypatch):
    app = open_app()
    sessions = [session(name, "add zod", "Ran npm install.", NPM, day=day) for day, name in enumerate("abc")]
    app.store.add(message for messages in sessions for message in messages)
    app.ask("reflect")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(forgetting, "end", lambda *_: 1 / 0)
        app.ask("forget", id=sessions[1][2].id, confirm=True)
    app = open_app()
    pipelines.finish_forgetting(app.store)
    assert [sorted(one["evidence"]) for one in app.ask("principles")] == [["a/2", "c/2"]]
