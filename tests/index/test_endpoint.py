"""An embedding endpoint that refuses a text, fails, or is still loading its model."""

import pytest
from support.history import session
from support.product import eventually

from soulgraph.core.errors import Unavailable
from soulgraph.index.endpoint import EndpointEmbedder
from soulgraph.llm.graphiti import open_graphiti

REFUSED = "We decided to use NATS for the invoice queue, because RabbitMQ duplicated invoices."
HISTORY = session("a", "the sedan needs new tyres") + session("b", REFUSED) + session("c", "lunch is at noon")


def best(app, query):
    return [item["source_id"] for item in app.ask("search", query=query, kind="episode", limit=1)["results"]]


@pytest.mark.parametrize("status", [400, 403, 413, 500])
def test_a_refused_text_holds_up_no_other_and_is_not_sent_again(open_app, server, status):
    server.status = lambda texts: status if any("NATS" in text for text in texts) else 200
    app = open_app(server.settings)
    app.store.add(HISTORY)
    app.store.embed_pending()
    assert (app.store.index.pending, app.store.index.status()["problem"]) == (0, None)
    assert best(app, "is it NATS?") == ["b/0"]  # a refused query goes by keywords, and the next one by meaning again
    assert best(app, "car wheels") == ["a/0"]

    server.texts.clear()
    app = open_app()
    app.store.index.rebuild()
    app.store.embed_pending()
    assert REFUSED not in server.texts


def test_a_refused_text_is_still_recalled_and_reflected_on(open_app, server):
    server.status = lambda texts: 400 if any("NATS" in text for text in texts) else 200
    app = open_app(server.settings)
    app.store.add(HISTORY)
    app.ask("reflect")
    assert app.ask("status")["failed_steps"] == {} and app.store.index.pending == 0
    recalled = app.ask("recall", query="why did we move the invoice queue off RabbitMQ?", project="shop")
    assert "NATS" in recalled["context"]
    assert "NATS" in app.store.graph.run(open_graphiti(app.store).search("invoice queue"))[0].fact


@pytest.mark.parametrize("status", [400, 401, 403, 429, 500, 503])
def test_an_outage_or_a_bad_key_marks_no_text_as_refused(server, status):
    embedder = EndpointEmbedder(server.url, "mirror", None)
    embedder.embed(["it works at first"])
    server.status, server.seen = lambda texts: status, []
    with pytest.raises(Unavailable, match=str(status)):
        embedder.embed(["one", "two", "three"])
    assert len(server.seen) <= 2 and not embedder.available
    server.status = lambda texts: 200
    assert embedder.embed(["one", "two", "three"]).any(axis=1).all() and embedder.available


def test_a_passing_fault_or_a_limit_on_the_batch_costs_no_vector(server):
    embedder, texts = EndpointEmbedder(server.url, "mirror", None), ["one", "two", "three", "four", "five"]
    expected = embedder.embed(texts)
    server.status = lambda texts: 400 if len(texts) > 2 else 200
    assert (embedder.embed(texts) == expected).all()
    faults = [500]
    server.status = lambda texts: faults.pop() if faults else 200
    assert (embedder.embed(texts[:1]) == expected[0]).all()


def test_a_prompt_goes_by_keywords_while_the_model_loads_and_does_not_abort_the_load(open_app, server, monkeypatch):
    app = open_app(server.settings)
    app.store.add(HISTORY)
    app.store.embed_pending()
    server.loaded.clear()
    server.seen.clear()
    with monkeypatch.context() as hurried:
        hurried.setattr("soulgraph.index.endpoint.QUERY_SECONDS", 0.05)
        assert best(app, "tyres") == ["a/0"]
    assert "loading its model" in app.ask("search", query="lunch")["notice"]
    server.loaded.set()
    eventually(lambda: not app.store.index.embedder.problem)
    assert len(server.seen) == 1 and not server.hung_up
    assert best(app, "car wheels") == ["a/0"]
