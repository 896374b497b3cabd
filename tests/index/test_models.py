from dataclasses import replace

import pytest
from support.history import session

from soulgraph.config.settings import load_settings
from soulgraph.core.errors import SoulgraphError
from soulgraph.index.embedder import DEFAULT_MODEL
from soulgraph.install.context import Setup
from soulgraph.install.extras import recall as offers
from soulgraph.protocol.calls import Call

HISTORY = session("a", "the sedan needs new tyres") + session("b", "invoices go out on Fridays")


def best(app, query):
    return [item["source_id"] for item in app.ask("search", query=query, limit=1)["results"]]


def test_the_old_model_answers_until_the_new_one_has_embedded_everything(open_app, server, monkeypatch):
    monkeypatch.setenv("EMBEDDING_KEY", "open-sesame")
    app = open_app()
    app.store.add(HISTORY)
    app.store.embed_pending()
    app = open_app(server.settings | {"embedding.key_variable": "EMBEDDING_KEY"})
    status = app.store.index.status()
    assert (status["model"], status["next_model"], status["pending"]) == (DEFAULT_MODEL, "mirror", 2)
    assert best(app, "car wheels") == ["a/0"] and not server.seen
    app.store.embed_pending()
    assert app.store.index.status()["model"] == "mirror"
    assert best(app, "car wheels") == ["a/0"]
    assert set(server.seen) == {("/v1/embeddings", "Bearer open-sesame", "mirror")}
    assert len(list(app.store.home.index.glob("vectors-*"))) == 1

    server.seen.clear()
    app = open_app({"embedding.provider": "local", "embedding.model": None})
    assert best(app, "tyres") == ["a/0"] and not server.seen


def test_a_failing_endpoint_leaves_keywords_and_a_notice(open_app, server):
    server.status = lambda texts: 401
    app = open_app(server.settings)
    app.store.add(HISTORY)
    app.store.embed_pending()
    answer = app.ask("search", query="invoices")
    assert answer["results"][0]["source_id"] == "b/0"
    assert "embedding.key_variable" in answer["notice"]
    assert len(server.seen) == 1  # the search did not wait on it again
    server.status = lambda texts: 200
    app.store.embed_pending()
    assert app.store.index.pending == 0


def test_a_missing_model_leaves_keywords_and_a_notice(open_app, scratch):
    app = open_app({"embedding.model": str(scratch / "no-model")})
    app.store.add(session("s", "We moved the invoice queue from RabbitMQ to NATS because of duplicates."))
    app.store.embed_pending()
    assert "keywords alone" in app.ask("search", query="invoices")["notice"]
    assert (
        "NATS" in app.ask("recall", query="why did we move the invoice queue off RabbitMQ?", project="shop")["context"]
    )


def test_an_endpoint_without_a_model_is_refused(open_app):
    with pytest.raises(SoulgraphError, match="embedding.model"):
        open_app({"embedding.provider": "ollama"})


def test_init_offers_ollama_and_isolation(app, server, monkeypatch, capsys):
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{server.port}")
    app.store.add(HISTORY + session("c", "hello", project="bank"))
    setup = Setup(app.store.home, Call(app.ask), yes=True)
    offers.summarize(setup)
    assert "projects isolate" in (said := capsys.readouterr().out) and "nomic-embed-text" in said
    assert load_settings(setup.home).embedding.provider == "local"

    monkeypatch.setattr(Setup, "offer", lambda *_, **__: True)
    offers.summarize(replace(setup, options={"isolate": ["bank"]}))
    assert load_settings(setup.home).embedding.model == "nomic-embed-text:latest"
    assert app.store.projects.named("bank").isolated


GERMAN = "Warum kommen die Rechnungen in der Nacht doppelt beim Kunden an?"


@pytest.mark.parametrize(
    ("prompt", "is_offered"),
    [
        (GERMAN, True),
        ("por que a lista de produtos demora tanto no celular?", True),
        ("почему счета приходят клиенту дважды каждую ночь?", True),
        ("why do the invoices reach Müller's café twice?", False),
        ("縮圖格的效能為什麼變差了，請幫我檢查一下", False),  # measured: it finds no more there
    ],
)
def test_init_offers_the_multilingual_model_only_where_it_helps(app, monkeypatch, capsys, prompt, is_offered):
    monkeypatch.setattr(offers, "_ollama_models", list)
    app.store.add(HISTORY + session("c", prompt))
    offers.summarize(Setup(app.store.home, Call(app.ask), yes=True))
    assert ("soulgraph config embedding.model sentence-transformers/" in capsys.readouterr().out) == is_offered
    assert not load_settings(app.store.home).embedding.model


def test_init_switches_only_once_the_model_is_here_and_runs(app, monkeypatch, capsys, scratch):
    monkeypatch.setattr(offers, "_ollama_models", list)
    monkeypatch.setattr(Setup, "offer", lambda *_, **__: True)
    app.store.add(session("c", GERMAN))
    setup = Setup(app.store.home, Call(app.ask), yes=True)
    monkeypatch.setattr(offers, "MULTILINGUAL_MODEL", str(scratch / "missing"))
    offers.summarize(setup)
    assert "default model stays in use" in capsys.readouterr().err and not load_settings(setup.home).embedding.model
    monkeypatch.setattr(offers, "MULTILINGUAL_MODEL", DEFAULT_MODEL)  # a small one stands in
    offers.summarize(setup)
    assert "Switched" in capsys.readouterr().out and load_settings(setup.home).embedding.model == DEFAULT_MODEL
