"""Forgetting, export and restore."""

import json
from dataclasses import replace

import pytest
from support.history import START, session

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Action
from soulgraph.daemon import pipelines
from soulgraph.graph import episodes, transfer
from soulgraph.store import forget_plan, forgetting

WORD = "zanzibarquux"


def history():
    return [
        *session("a", f"We decided to use {WORD} for billing.", "Set up.", f"always log through {WORD}", "Will do."),
        *session("b", "let's go with Postgres for the database", "Done.", "never commit secrets", "Right.", day=1),
        *session("c", "we're switching the database from Postgres to SQLite", "Moved.", day=5),
        *session("d", "the poller is slow", "It polls every second.", project="meter", day=2),
    ]


def everything(store):
    return list(transfer.records(store.graph))


def holders(store, word):
    files = [path for path in store.home.root.rglob("*") if path.is_file()]
    return [path.name for path in files if word.encode() in path.read_bytes().lower()]


def export(app):
    text = ""
    while page := app.send("dump", name="x", offset=len(text.encode())):
        text += page
    return text


@pytest.mark.parametrize("how", [{"query": WORD.upper()}, {"session": "a"}, {"project": "shop"}])
def test_forgotten_words_are_gone_from_everything_and_stay_gone(open_app, how):
    app = open_app()
    call = Action("call", "a", START, "Bash", command=f"pip install {WORD}")
    app.store.add(history(), [call])
    app.send("reflect")
    app.send("back_up")
    preview = app.send("forget", **how)
    assert not preview["removed"] and preview["counts"]["decisions"] and preview["counts"]["actions"] == 1
    assert holders(app.store, WORD)

    assert app.send("forget", **how, confirm=True)["counts"] == preview["counts"]
    assert holders(app.store, WORD) == []
    app = open_app()
    assert app.store.add(history(), [call]) == {"episodes": 0, "actions": 0}
    app.send("reflect")
    assert WORD not in json.dumps(everything(app.store)).lower()
    assert "the poller is slow" in [episode.text for episode in episodes.select(app.store.graph)]
    assert not app.send("mend_index")


def test_forgetting_a_reversal_reopens_the_decision_it_closed(app):
    app.store.add(history())
    app.send("reflect")
    app.send("forget", session="c", confirm=True)
    assert ["b/0"] in [decision["evidence"] for decision in app.ask("decisions", project="shop")]


def test_a_derived_item_forgotten_by_id_is_not_derived_again(app):
    app.store.add(history())
    app.send("reflect")
    (decision,) = [one for one in app.ask("decisions") if "a/0" in one["evidence"]]
    assert app.send("forget", id=decision["id"], confirm=True)["counts"]["episodes"] == 0
    app.store.revisit(["a"])
    app.send("reflect")
    assert decision["id"] not in [one["id"] for one in app.ask("decisions", history=True)]


def test_a_forgotten_prompt_does_not_return_through_the_history_list(app):
    (typed,) = [replace(message, origin="claude-code") for message in session("s", f"my word is {WORD}")]
    app.store.add([typed])
    app.send("forget", id=typed.id, confirm=True)
    assert app.store.add([replace(typed, key="listed", origin="history")])["episodes"] == 0


def test_an_interrupted_forget_is_finished_after_a_restart(open_app):
    store = open_app().store
    store.add(history())
    forgetting.begin(store, forget_plan.plan(store, session="a"))
    store = open_app().store
    pipelines.finish_forgetting(store)
    assert WORD not in json.dumps(everything(store)) and holders(store, WORD) == []


@pytest.mark.parametrize("how", [{}, {"query": " "}, {"session": "nope"}, {"session": "a", "query": "shop"}])
def test_forget_refuses_an_unclear_request(app, how):
    app.store.add(history())
    with pytest.raises(SoulgraphError):
        app.send("forget", **how, confirm=True)
    assert len(episodes.select(app.store.graph)) == len(history())


def comparable(records):
    kept = [record for record in records if record.get("node") != ["State"]]
    for record in kept:
        record["properties"].pop("seq", None)
    return sorted(json.dumps(record, sort_keys=True) for record in kept)


def test_an_export_restores_whole_into_another_home(open_app, scratch, monkeypatch):
    app = open_app()
    app.store.add(history(), [Action("call", "a", START, "Bash", command="make")])
    app.send("forget", session="d", confirm=True)
    app.send("reflect")
    before, decisions = comparable(everything(app.store)), app.ask("decisions", history=True)
    assert any(decision["invalid_at"] for decision in decisions)
    (scratch / "export").write_text(export(app))

    monkeypatch.setenv("SOULGRAPH_HOME", str(scratch / "other"))
    app = open_app()
    assert app.send("import", paths=[scratch / "export"])["episodes"] == 10
    assert app.send("import", paths=[scratch / "export"], again=True)["episodes"] == 0
    assert comparable(everything(app.store)) == before
    app.send("reflect")
    assert app.ask("decisions", history=True) == decisions
    assert app.store.add(history())["episodes"] == 0
    assert not app.send("mend_index")


def test_an_old_export_does_not_bring_back_what_was_forgotten(app, scratch):
    app.store.add(history())
    app.send("reflect")
    (scratch / "export").write_text(export(app))
    app.send("forget", query=WORD, confirm=True)
    app.send("import", paths=[scratch / "export"])
    assert WORD not in json.dumps(everything(app.store)).lower()


def test_an_export_from_a_newer_format_or_with_a_forged_label_is_refused(app):
    with pytest.raises(SoulgraphError, match="newer"):
        app.send("restore", records=[{"soulgraph_export": 99}])
    with pytest.raises(SoulgraphError, match="damaged"):
        app.send("restore", records=[{"node": ["A) DETACH DELETE x //"], "properties": {"uuid": "1"}}])


def test_a_query_matches_in_any_case_and_form_among_odd_text(app):
    app.store.add(session("s", "broken \ufffd bytes", "the Straße café", "unrelated"))
    assert [item["text"] for item in app.send("forget", query="STRASSE CAFE\u0301")["items"]] == ["the Straße café"]
