"""Nothing is sent that the person has not agreed to, whoever asks."""

import json
from datetime import datetime

import pytest
from pydantic import BaseModel
from support.history import DAY, START, session

from soulgraph import llm
from soulgraph.cognition import schedule
from soulgraph.daemon import model_worker
from soulgraph.graph import episodes
from soulgraph.llm import NotAgreed, consent, queue
from soulgraph.llm.consent import Consent
from soulgraph.reflection.graphiti_extraction import extraction
from soulgraph.store.transfer import Exports, Restorer

OLD = session("a", "add retries to the marzipan webhook", "Done.", "no, you didn't run the tests", "Sorry.")


class Colour(BaseModel):
    colour: str


@pytest.fixture
def open_at(open_app):
    def opened(time, settings=None):
        app = open_app(settings)
        app.store.clock = lambda: time
        return app

    return opened


def ask(app, said_from, **options):
    return llm.open_backend(app.store).ask_raw("Which colour?", Colour, system="Say.", said_from=said_from, **options)


def test_only_what_was_said_since_is_sent_and_a_refusal_costs_nothing(model, open_at):
    app = open_at(START, model.settings)
    with pytest.raises(NotAgreed, match="soulgraph learn"):
        ask(app, START - 1)
    with pytest.raises(NotAgreed):
        llm.open_backend(app.store).ask("Which colour?", Colour, said_from=0)
    status = app.ask("model_status")
    assert (model.requests, status["today"]["calls"], status["failures"]["count"]) == ([], 0, 0)

    ask(app, None), ask(app, START, is_conversation=True)
    consent.agree(app.store, START - DAY)
    consent.agree(app.store, START + DAY)
    ask(app, START - DAY)
    assert len(model.requests) == 3 and consent.current(app.store) == Consent(START - DAY, may_read=True)


@pytest.mark.parametrize(
    ("change", "is_kept"),
    [
        ({"model.name": "another", "model.daily_calls": 5}, True),
        ({"model.url": "http://127.0.0.1:1/v1"}, False),
        ({"model.backend": "claude"}, False),
        ({"model.backend": "none"}, False),
    ],
)
def test_consent_is_for_one_destination(model, open_at, change, is_kept):
    consent.agree(open_at(START, model.settings).store, 0)
    consent.current(open_at(START + 1, model.settings | change).store)
    assert consent.current(open_at(START + 2, model.settings).store).since == (0 if is_kept else START + 2)


def test_there_is_nothing_to_agree_to_without_a_back_end(model, open_at):
    store = open_at(START).store
    consent.agree(store, 0)
    assert consent.current(store) is None
    assert consent.current(open_at(START + 1, model.settings).store).since == START + 1


def test_a_back_end_from_the_first_release_gets_no_whole_conversations_until_agreed(model, open_at):
    open_at(START).store.state.set("model:since", START)
    for _ in range(2):
        app = open_at(START + DAY, model.settings)
        assert consent.current(app.store) == Consent(START, may_read=False)
    ask(app, START)
    with pytest.raises(NotAgreed, match="whole conversations.*soulgraph learn"):
        ask(app, START + DAY, is_conversation=True)
    consent.agree(app.store, START + DAY)
    ask(app, START, is_conversation=True)
    assert len(model.requests) == 2


def test_consent_does_not_travel_in_an_export(model, open_at):
    store = open_at(START, model.settings).store
    consent.agree(store, 0)
    assert "model:consent" not in Exports(store).page("all", 0)

    store = open_at(START, {"model.backend": "none"}).store
    consent.current(store)
    store = open_at(START + 1, model.settings).store
    older = {"node": ["State"], "properties": {"uuid": "model:since", "value": json.dumps(0)}}
    Restorer(store).add([older, {"soulgraph_export_end": True}], [])
    assert consent.current(store) == Consent(START + 1, may_read=True)


def test_reflection_on_older_work_keeps_its_local_result_and_leaves_no_job(model, open_at):
    app = open_at(START + DAY, model.settings)
    app.store.add(OLD)
    day = datetime.fromtimestamp(START).date().isoformat()
    meditation = app.ask("meditate", day=day)
    assert meditation["by"] == "local" and "soulgraph learn" in meditation["model_error"]
    assert "soulgraph learn" in app.ask("reflect_tier", tier="deep")["model_error"]
    assert queue.jobs(app.store) == {}

    for kind, payload in (("meditate", day), ("frameworks", "deep"), ("handoff", "a")):
        schedule.queue_job(app.store, kind, payload)
    queue.work(app.store, model_worker.JOBS)
    assert queue.jobs(app.store) == {} and model.requests == []

    consent.agree(app.store, 0)
    app.ask("reflect_tier", tier="deep")
    assert "run the tests" in model.sent


def test_new_facts_are_not_compared_with_older_ones(model, open_at):
    def extracted(prompt):
        tool = "marzipan" if "marzipan" in prompt else "marzipan2"
        edge = {"source_entity_name": "ledger", "target_entity_name": tool, "relation_type": "STORED_IN"}
        return {
            "extracted_entities": [{"name": name, "entity_type_id": 2} for name in ("ledger", tool)],
            "edges": [edge | {"fact": f"The ledger is stored in {tool}", "episode_indices": [0]}],
        }

    model.answers["CombinedExtraction"] = extracted
    for day, text in enumerate(("the ledger is in marzipan", "the ledger moved to its second version")):
        # Each day has a destination of its own, so the second has not been given the first day's words.
        app = open_at(START + day * DAY, model.settings | {"model.url": f"{model.settings['model.url']}/{day}"})
        app.store.add(session(f"s{day}", text, day=day))
        model.requests.clear()
        for episode in episodes.select(app.store.graph):
            extraction.extract(app.store, [episode.id], urgent=True)
        queue.work(app.store, model_worker.JOBS)
    assert model.asked == ["CombinedExtraction", "BatchEdgeTimestamps"]
    assert len(app.store.graph.query("MATCH ()-[e:RELATES_TO]->() RETURN e.fact")) == 2
