import json
from dataclasses import replace
from datetime import datetime

import pytest
from support.history import DAY, START, session, write_messages

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Place
from soulgraph.core.times import iso
from soulgraph.recall import periods
from soulgraph.recall.excerpt import excerpt


def found(app, query, **filters):
    return [item["source_id"] for item in app.ask("search", query=query, **filters)["results"]]


def test_awkward_queries_are_plain_text(app):
    texts = {
        "a-b": "the a-b split is flaky",
        r"C:\temp": r"artefacts go to C:\temp",
        "`parse_invoice()` | head": "parse_invoice returns None",
        "') DETACH DELETE n //": "it ended in ') DETACH DELETE n // once",
        "身份": "我们决定用令牌来验证用户身份",
        "xylophone": "filler goes on. " * 3000 + "the last word is xylophone",
    }
    app.store.add([message for query, text in texts.items() for message in session(query, text)])
    assert [found(app, query, limit=1) for query in texts] == [[f"{query}/0"] for query in texts]
    assert "xylophone" in app.ask("search", query="xylophone")["results"][0]["excerpt"]
    for nothing in ("", "_", "the of and", "\0", '"'):
        assert found(app, nothing) == []


def test_meaning_finds_what_words_miss_even_at_the_end_of_a_long_reply(app):
    filler = "The linter settings were tidied and the imports were sorted. " * 100
    app.store.add(session("a", "tidy up", filler + "\n\n" + "The sedan's brakes and tyres are worn out. " * 12))
    app.store.add(session("b", "invoices go out on Fridays"))
    app.store.embed_pending()
    assert found(app, "car wheels")[0] == "a/1"
    assert found(app, "zebra migration in Kenya") == []


def test_an_answer_is_found_by_its_question_and_comes_with_it(app):
    app.store.add(session("s", "which port does the metrics exporter listen on?", "9464."))
    answer = next(one for one in app.ask("search", query="metrics exporter port")["results"] if one["role"] != "user")
    assert answer["text"] == "9464." and "which port" in answer["question"]["text"]


def test_time_phrases_lift_and_as_of_hides(app):
    for day, cause in ((0, "a stale lock"), (40, "a full disk"), (80, "an expired token")):
        app.store.add(session(f"d{day}", f"the deploy failed on {cause}", day=day))
    app.store.clock = lambda: START + 81 * DAY
    assert found(app, "why did the deploy fail in May?")[0] == "d0/0"
    assert found(app, "why did the deploy fail yesterday?")[0] == "d80/0"
    assert found(app, "what did we do yesterday?") == ["d80/0"]
    assert found(app, "why did the deploy fail yesterday?", as_of=iso(START + 41 * DAY)) == ["d40/0", "d0/0"]


@pytest.mark.parametrize(
    ("phrase", "start", "end"),
    [
        ("last week", "2026-05-04", "2026-05-11"),
        ("上週的問題", "2026-05-04", "2026-05-11"),
        ("last month", "2026-04-01", "2026-05-01"),
        ("in November", "2025-11-01", "2025-12-01"),
        ("on 3rd March, 2024", "2024-03-03", "2024-03-04"),
        ("3 days ago", "2026-05-10", "2026-05-11"),
        ("on Monday", "2026-05-11", "2026-05-12"),
        ("it may march on", None, None),
        ("on June 31", None, None),
    ],
)
def test_periods(phrase, start, end):
    now = datetime(2026, 5, 13, 15).timestamp()
    period = periods.find(phrase, now, now)
    expected = start and tuple(datetime.fromisoformat(day).timestamp() for day in (start, end))
    assert (period and period[:2]) == expected


def test_repeats_collapse_but_a_changed_number_does_not(app):
    said = "The staging database behind the checkout service, its workers and the nightly reports listens on port {}"
    for day, text in enumerate([said.format(5432), said.format(5432) + "!", said.format(6543)]):
        app.store.add(session(f"d{day}", text, day=day))
    assert found(app, "staging database port") == ["d2/0", "d1/0"]


def test_a_named_speaker_comes_first(app):
    for name in ("Ana", "Bo"):
        app.store.add([replace(session(name, f"I adopted a puppy, says {name[0]}")[0], speaker=name)])
    assert [found(app, f"what did {name} adopt?")[0] for name in ("Ana", "Bo")] == ["Ana/0", "Bo/0"]


def test_every_kind_can_be_searched(app):
    turns = ("Let's use PostgreSQL for the database.", "I ran npm install pg.", "No, don't use npm here. Use pnpm.")
    app.store.add(session("s", *turns))
    app.ask("reflect")
    for kind, query in (("signal", "pnpm"), ("entity", "postgresql"), ("decision", "database"), ("fact", "postgresql")):
        results = app.ask("search", query=query, kind=kind)["results"]
        assert results and {(one["kind"], one["project"]) for one in results} == {(kind, "shop")}
        assert app.ask("search", query=query, kind=kind, as_of=iso(START - 1))["results"] == []


def test_an_agent_never_finds_an_isolated_project_from_outside(app, scratch):
    bank = Place("bank", str(scratch / "work" / "bank"))
    app.store.add(session("b", "the ledger key rotates weekly", project=bank) + session("s", "the ledger is slow"))
    app.ask("isolate", project="bank")

    def agent(cwd, **filters):
        results = app.ask("agent_search", cwd=cwd, filters={"query": "ledger", **filters})["results"]
        return {one["project"] for one in results}

    assert agent(str(scratch)) == agent(None) == {"shop"}
    assert agent(bank.path) == {"shop", "bank"}
    with pytest.raises(SoulgraphError, match="isolated"):
        agent(str(scratch), project="bank")
    assert len(found(app, "ledger")) == 2  # the person's own search sees everything


def test_an_excerpt_is_the_part_that_matters():
    text = "Some opening remarks about nothing. " * 30 + "The webhook timed out after ten seconds. " + "More. " * 80
    cut = excerpt(text, {"webhook": 1.0}, 200)
    assert "webhook timed out after ten seconds" in cut and len(cut) <= 202 and cut[0] == "…"


def test_the_commands(product, scratch):
    history = session("s", "We moved the invoice queue from RabbitMQ to NATS because of duplicates.", "Noted.")
    product.run("import", write_messages(scratch / "messages.jsonl", history))
    lines = '{"query": "invoice queue"}\n{"query": "invoice queue", "as_of": "2020-01-01"}\n'
    answers = product.run("search", "--stdin", "--kind", "episode", "--limit", 1, stdin=lines).stdout.splitlines()
    assert [len(json.loads(line)["results"]) for line in answers] == [1, 0]
    assert "Line 1" in product.run("recall", "--stdin", stdin="oops\n", check=False).stderr
    explained = product.run("recall", "why did the invoice queue leave RabbitMQ?", "--project", "shop", "--explain")
    assert "injected" in explained.stdout and "confidence" in explained.stdout
    assert "written" in product.run("log").stdout
    product.run("projects", "isolate", "shop")
    assert "shop (isolated)" in product.run("projects").stdout
