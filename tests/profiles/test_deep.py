import json
import re

import pytest
from support.history import session
from support.model import Model

from soulgraph.core.errors import SoulgraphError
from soulgraph.graph import profile as nodes


def excerpts(prompt):
    return [json.loads(line) for line in prompt.splitlines() if line.startswith('{"session"')]


def finding(text, rows):
    return {"text": text, "why": "They said so twice.", "how": "Always.", "evidence": [row["id"] for row in rows]}


def reader(prompt):
    topic, rows = re.search(r"Topic `(\w+)`", prompt)[1], excerpts(prompt)
    return {"findings": [finding(f"A lesson on {topic}.", rows)]}


@pytest.fixture
def talk():
    """Ten sessions, no two worded alike."""
    things = [
        "carts",
        "tills",
        "taxes",
        "labels",
        "parcels",
        "refunds",
        "coupons",
        "stock",
        "shelves",
        "receipts",
        "vans",
        "depots",
    ]
    return [
        message
        for day, thing in enumerate(things)
        for message in session(
            thing,
            f"sketch a screen for {thing} with few buttons",
            "Which layout?",
            f"the narrow one suits our {thing}",
            "Ready.",
            f"what about exporting {thing} next week",
            day=day,
        )
    ]


def test_a_back_end_reads_each_topic_once_and_resumes_after_a_failure(open_app, build, talk):
    with Model() as model:
        app = model.agreed(open_app, {"model.daily_calls": 1})
        app.store.add(talk)
        model.answers["TopicFindings"] = reader
        build(app)
        assert model.requests == []

        result, files = build(app, read=True)
        assert "Run it again to resume" in result["notes"][0]
        assert "A lesson on briefing." in files["twin.md"]

        app = open_app({"model.daily_calls": 100})
        build(app, read=True)
        build(app, read=True)
        assert re.findall(r"Topic `(\w+)`", model.sent) == ["briefing", "judgement"]
        _, files = build(app)
        assert re.search(r"A lesson on judgement.*a model's reading.*\n.*Read by mock", files["substitution.md"])

        app.store.add(m for n in range(9) for m in session(f"n{n}", f"draw up report number {n} for me", day=20 + n))
        build(app, read=True)
        assert re.findall(r"Topic `(\w+)`", model.sent)[2:] == ["briefing"]


def test_without_a_back_end_the_error_names_the_other_way(app, build):
    with pytest.raises(SoulgraphError, match="model.backend.*profile task"):
        build(app, read=True)


def test_the_host_agents_findings_need_real_evidence(app, store, build, talk):
    store.add(talk)
    task = app.ask("profile_task")
    rows = excerpts(task["task"])
    assert task["topics"] == ["briefing", "judgement"]
    answer = [
        finding("Keep screens sparse.", rows[:2]),
        finding("Invented.", [{"id": "0123456789abcdef"}, {"id": "nothing"}]),
        finding("Seen once.", rows[:1] * 2),
        finding("Deploy without asking.", rows),
    ]
    assert app.ask("profile_answer", text=json.dumps({"briefing": answer[1:]}))["due"] == task["topics"]
    result = app.ask("profile_answer", text=json.dumps({"briefing": answer}))
    assert (result["kept"], len(result["refused"]), result["due"]) == (1, 3, ["judgement"])
    twin = build(app)[1]["twin.md"]
    assert [one["text"] in twin for one in answer] == [True, False, False, False]

    app.ask("forget", id=rows[-1]["id"], confirm=True)  # read, though not cited
    assert nodes.readings(store.graph) == {}


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"mood": []}', '{"taste": [{"text": 1}]}', '{"taste": 3}'])
def test_a_malformed_answer_is_explained(app, text):
    with pytest.raises(SoulgraphError, match="The answer"):
        app.ask("profile_answer", text=text)
