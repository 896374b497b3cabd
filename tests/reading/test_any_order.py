"""Whatever a reader answers, in whatever order, the memory stays one that a restart derives again."""

import random
import re

import pytest
from support.history import session
from support.reader import add, fact, operation

TOOLS = ("pnpm", "lodash", "redis", "tailwind")
PROMPTS = ("never use {}", "no, use {} for that", "forget the {} rule", "we'll use {} for the cache", "upgrade {}")


def an_operation(chance, messages, known):
    label, words = chance.choice(messages)
    quote, tool, strength = {"message": label, "quote": words}, chance.choice(TOOLS), chance.choice(["weak", "lasting"])
    return chance.choice(
        [
            add(f"Use {tool}.", quote, id="new", strength=strength, everywhere=chance.random() < 0.2),
            add(f"Always use {tool}.", quote, op="reword", id=chance.choice(known)),
            operation("support", quote, id=chance.choice(known), strength=strength),
            operation("merge", id=chance.choice(known), into=chance.choice(known)),
            operation("retire", quote, id=chance.choice(known)),
            operation("correction", quote),
            fact(f"It is {tool}", quote, op=chance.choice(["fact", "decision"]), replaces=chance.choice(["", *known])),
            operation("summary", quote, text=f"Worked on {tool}."),
        ]
    )


def read_anyhow(app, chance):
    if task := app.ask("next_task"):
        messages = re.findall(r"^\[(m\d+)\] PERSON: (.*)", task["material"], re.M)
        known = ["new", *re.findall(r"^\[([PDF]\d+)\]", task["material"], re.M)]
        merges = [operation("merge", id=chance.choice(known), into=chance.choice(known))]
        answer = [an_operation(chance, messages, known) for _ in range(6)] if messages else merges
        app.ask("record", operations=answer, task=task["task"])


def derived(app):
    app.ask("reflect")
    principles = [(one["id"], one["text"], one["status"], one["evidence"]) for one in app.ask("principles")]
    decisions = [(one["id"], one["invalid_at"]) for one in app.ask("decisions", history=True)]
    return sorted(principles), sorted(decisions)


@pytest.mark.parametrize("seed", range(4))
def test_readings_verdicts_undoing_and_forgetting_in_any_order(open_app, seed):
    app, chance = open_app({"principles.stale_sessions": 6}), random.Random(seed)
    for day in range(24):
        turns = [chance.choice(PROMPTS).format(chance.choice(TOOLS)), "Done."]
        app.store.add(session(f"s{day}", *turns, project=chance.choice(["shop", "blog"]), day=day))
        app.ask("reflect")
        readings, principles = app.ask("reading_log", limit=0), app.ask("principles")
        match chance.choice(["read"] * 4 + ["undo", "judge", "forget"]):
            case "read":
                read_anyhow(app, chance)
            case "undo" if readings:
                reading = chance.choice(readings)
                app.ask("undo_reading", id=chance.choice([reading, *reading["changes"]])["id"])
            case "judge" if principles:
                verdict = chance.choice(["approve", "reject", "retire", "reset"])
                app.ask("judge_principle", id=chance.choice(principles)["id"], verdict=verdict)
            case "forget":
                app.ask("forget", id=chance.choice(app.ask("episodes", role="user", limit=0))["id"], confirm=True)
    before = derived(app)
    assert before[0] and derived(open_app({"principles.stale_sessions": 6})) == before
