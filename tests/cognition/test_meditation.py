import re
from dataclasses import replace

import pytest
from cognition.kit import at, checkout, work
from support import read
from support.model import Model

from soulgraph.cognition import briefs
from soulgraph.core.errors import SoulgraphError
from soulgraph.daemon import model_worker
from soulgraph.graph import items
from soulgraph.llm import queue
from soulgraph.reflection.findings import Findings

DAY = "2026-05-04"


def section(text, heading):
    return next(part for part in text.split("\n\n") if part.startswith(heading))


def test_an_empty_day_gets_nothing(app):
    checkout(app.store)
    assert app.ask("meditate", day="2026-05-03") is None
    assert app.ask("meditations") == []


@pytest.mark.parametrize("day", ["tomorrow-ish", "2026-13-01", "0001-01-01", "9999-12-31"])
def test_a_bad_day_is_named(app, day):
    with pytest.raises(SoulgraphError, match="is not a day"):
        app.ask("meditate", day=day)


def test_a_day_is_told_under_its_headings_and_every_citation_resolves(app):
    store = app.store
    work(store, "old", "Let's use MySQL for the orders database.", "Done.", day=-2)
    checkout(store, branch="retries")
    work(store, "s2", "Let's switch to PostgreSQL instead of MySQL for the orders database.", "Switched the driver.")
    work(
        store,
        "s3",
        "Render the archive page with monthly headings",
        "Done, the archive page works now.",
        "No, that's wrong, you didn't test it and the archive page is still broken",
        "Fixed the template.",
        project="blog",
    )
    insight = app.ask("meditate", day=DAY)
    text = insight["text"]
    assert (insight["kind"], insight["group"], insight["by"]) == ("insight", "reflection", "local")
    assert "Retry failed webhooks" in section(text, "Worked on shop") and "monthly" in section(text, "Worked on blog")
    assert re.search("PostgreSQL.*replaces, from 2026-05-02.*MySQL", section(text, "Reversed"))
    assert "Corrected" not in text and "soulgraph learn" in text
    assert "pytest tests/test_webhook.py" in section(text, "Left open")
    assert "No work on blog" in section(text, "Against earlier days")
    assert len(text.split()) < 300
    cited = {items.one(store.graph, key).id for key in briefs.citations(text)}
    assert cited == {one.id for one in items.neighbours(store.graph, insight["id"], "DRAWS_ON")}
    assert {"old/0", "s1/0", "s2/0"} <= set(insight["evidence"])
    assert app.ask("meditate", day=DAY) == insight and len(app.ask("meditations")) == 1
    found = app.ask("search", query="webhook retries", kind="insight")["results"]
    assert [one["id"] for one in found] == [insight["id"]]


def test_a_stored_meditation_follows_a_later_reading_and_its_undoing(app):
    store = app.store
    turns = ("Render the archive page by month", "Done.", "hm, is the footer meant to sit there? Anyway, on to feeds")
    said = work(store, "s1", *turns, "Moved it.", "No, that's wrong, it is still broken", "It is a browser cache.")
    app.ask("host_task", task="meditate", day=DAY, text=f"A day of archives [{said[0].id[:8]}].")
    summary = read.summary(store, said, "The archive page is grouped by month. Feeds are not begun.")
    read.correction(store, said[2], words="is the footer meant to sit there?")
    stated = {
        "Decided": read.knowledge(store, said[0], "decision", "Group the archive by month."),
        "Learned": read.knowledge(store, said[5], "lesson", "The page looked broken because of a cached style sheet."),
    }
    read.knowledge(store, said[5], "fact", "Style sheets are cached for a day.")
    read.retire(store, read.knowledge(store, said[3], "fact", "The footer is fixed in place."))
    read.rule(store, said[2], "Check the layout in a browser.", strength="weak")
    app.ask("reflect")
    (text,) = (one["text"] for one in app.ask("meditations"))
    assert f"- {summary.text} [" in section(text, "Worked on shop") and "Render the archive" not in text
    assert all(f"- {item.text} [" in section(text, heading) for heading, item in stated.items())
    assert "cached for a day" in section(text, "Learned") and "“is the footer meant to sit there?”" in text
    assert not any(part in text for part in ("still broken", "fixed in place", "in a browser", "soulgraph learn"))
    store.cached(Findings).remove([summary])
    app.ask("reflect")
    assert "Feeds are not begun" not in app.ask("meditations")[0]["text"]


def test_rates_of_correction_are_compared_only_once_both_sides_are_read(app):
    turns = ("No, that's wrong, it is still broken", "Fixed it.") * 16
    earlier, today = work(app.store, "s0", *turns, day=-1), work(app.store, "s1", *turns)
    read.summary(app.store, today, "Fixed the page.")
    for message in today[2:10:2]:
        read.correction(app.store, message)
    assert "were corrections" not in app.ask("meditate", day=DAY)["text"]
    read.summary(app.store, earlier, "Began the page.")
    assert "4 of 16 prompts were corrections (25%), against 0%" in app.ask("meditate", day=DAY)["text"]


def test_a_busy_day_fills_the_page_and_no_more(app):
    for n in range(40):
        ask = f"Export{n} the invoice ledger of tenant number {n} as a spreadsheet with totals"
        work(app.store, f"s{n}", ask, f"Added the spreadsheet export for tenant {n}, with a totals row.")
    assert 300 <= len(app.ask("meditate", day=DAY)["text"].split()) <= 500


def test_one_request_with_many_commits_lists_them_all(app):
    calls = [(0, f'git commit -m "Port module {n}"', "ok") for n in range(9)]
    work(app.store, "s1", "Port the billing modules to the new framework", "Ported them.", calls=calls)
    text = app.ask("meditate", day=DAY)["text"]
    assert re.findall(r"Port module (\d)", text) == list("012345678")


def test_a_day_is_the_persons_own(app, zone):
    zone("Pacific/Honolulu")  # 09:00 UTC is 23:00 the day before
    checkout(app.store)
    assert app.ask("meditate", day=DAY) is None
    at(app.store, 0, hour=20)
    assert app.ask("meditate")["day"] == "2026-05-03"


def test_an_isolated_project_has_its_own_meditation_even_if_isolated_later(app):
    checkout(app.store)
    work(app.store, "s2", "Compute the payroll bonus table for directors", "Added the bonus table.", project="payroll")
    assert "bonus" in app.ask("meditate", day=DAY)["text"]
    app.store.projects.save(replace(app.store.projects.named("payroll"), isolated=True))
    app.ask("reflect")
    assert {one["project"]: "bonus" in one["text"] for one in app.ask("meditations")} == {
        "shop": False,
        "payroll": True,
    }
    assert [one["project"] for one in app.ask("meditations", for_agent=True)] == ["shop"]
    assert "bonus" not in app.ask("host_task", task="meditate", day=DAY)["material"]


def test_forgetting_rewrites_the_day_without_it_and_a_forgotten_meditation_stays_away(app):
    checkout(app.store)
    secret = work(app.store, "s2", "Draft the acquisition letter for Zanzibar Holdings", "Wrote the letter draft.")[0]
    app.ask("meditate", day=DAY)
    app.ask("forget", id=secret.id, confirm=True)
    (insight,) = app.ask("meditations")
    assert "Zanzibar" not in insight["text"] and "webhook" in insight["text"]
    app.ask("forget", id=insight["id"], confirm=True)
    assert app.ask("meditate", day=DAY) is None


def test_the_host_agents_text_is_checked_and_then_stands(app):
    first = checkout(app.store)[0].id[:8]
    given = app.ask("host_task", task="meditate", day=DAY)
    assert f"[{first}]" in given["material"] and DAY in given["then"]
    refused = {
        "You added retries [deadbeef].": r"\[deadbeef\] is not in the material",
        "You added retries.": "cites nothing",
        f'You said "never retry a payment again" [{first}].': "the quotation",
        f"Retries [{first}].\n\n" + "Then a long claim without support. " * 4: "the paragraph",
        "word " * 501 + f"[{first}]": "the limit is 500",
    }
    for text, problem in refused.items():
        with pytest.raises(SoulgraphError, match=problem):
            app.ask("host_task", task="meditate", day=DAY, text=text)
    assert app.ask("meditations") == []
    text = f'You asked to "add retries to the payment webhook handler" [{first}].'
    app.ask("host_task", task="meditate", day=DAY, text=text)
    assert (app.ask("meditate", day=DAY)["text"], app.ask("meditations")[0]["by"]) == (text, "agent")


def test_a_model_gets_a_second_try_and_the_digest_stays_if_that_fails_too(open_app):
    with Model() as model:
        app = model.agreed(open_app, {"model.deep_name": "large"})
        first = checkout(app.store)[0].id[:8]
        model.answers["Text"] = lambda prompt: {"text": "A fine day [0badc0de]."}
        assert app.ask("meditate", day=DAY)["by"] == "local"
        assert app.ask("status")["cognition"]["refused_model_texts"] == 2
        model.answers["Text"] = lambda prompt: {"text": f"Retries [{first if 'second try' in prompt else '0badc0de'}]."}
        assert app.ask("meditate", day=DAY)["text"] == f"Retries [{first}]."
        assert {request["model"] for request in model.requests} == {"large"}


def test_an_outage_leaves_the_digest_and_a_queued_job(open_app):
    with Model() as model:
        app = model.agreed(open_app)
        first = checkout(app.store)[0].id[:8]
        model.replies.append({"status": 503})
        insight = app.ask("meditate", day=DAY)
        assert insight["by"] == "local" and "503" in insight["model_error"]
        model.answers["Text"] = lambda prompt: {"text": f"Retries [{first}]."}
        queue.work(app.store, model_worker.JOBS)
        assert app.ask("meditations")[0]["by"] == "model"
