"""A small history whose every fact is written down beside the transcripts that are made from it."""

import random
from collections import namedtuple
from datetime import UTC, datetime

from ingest.kit import REFUSAL, Claude, write
from support import read

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.graph import episodes

Said = namedtuple("Said", "text stance verb language")
Turn = namedtuple("Turn", "agent said at")  # what the agent did, and what the person then said
Session = namedtuple("Session", "name project turns commands plans records")

OPENINGS = [
    Said("add paging to the order list", "opening", "add", "English"),
    Said("explain how the tax is rounded", "opening", "explain", "English"),
    Said("请把购物车页面改成两栏", "opening", None, "Chinese"),
]
APPROVALS = [Said("yes, that is right", "approval", None, "English"), Said("lgtm", "approval", None, None)]
OPEN = Said("no, the discount belongs in the basket", "open", None, "English")
IMPLICIT = Said("the footer still overlaps it on a phone", "implicit", None, "English")
EARLY = Said("run the tests for the billing module", "neutral", "run", "English")
LATE = Said("rename the courier field to carrier", "neutral", "rename", "English")
SESSIONS, TURNS = 16, 6
START = datetime(2026, 1, 30, 21, 30, tzinfo=UTC).timestamp()  # already the next day in Tokyo


def history():
    chance = random.Random(4)
    return [_session(number, chance) for number in range(SESSIONS)]


def _session(number, chance):
    name, project, start = f"s{number}", ("harbour", "meadow")[number % 2], START + number * (8 * 86400 + 7000)
    cwd = f"/gone/quentin/{project}"
    claude, turns, plans = Claude(name, cwd, start), [], []

    def say(agent, said):
        turns.append(Turn(agent, said, start + len(claude.records)))
        claude.user(said.text)

    say(None, OPENINGS[number % 3])
    if number % 3 == 0:
        plans.append((start + len(claude.records), number >= 9))
        text = "# Steps\n1. Page the list\n" + "## Out of scope\nSorting\n" * (number >= 9)
        claude.call(f"{name}-plan", "ExitPlanMode", plan=text).result(f"{name}-plan")
    neutral = LATE if number >= 12 else EARLY
    for turn in range(1, TURNS):
        agent, call = chance.choice(["unchecked", "unchecked", "checked", "checked", "offer"]), f"{name}-{turn}"
        if agent != "offer":
            claude.call(call, "Edit", file_path=f"{cwd}/cart.py", old_string="a", new_string="b").result(call)
        if agent == "checked":
            claude.call(f"{call}t", "Bash", command="cd api && uv run pytest -q").result(f"{call}t")
        claude.reply("All is in place. Want me to commit this?" if agent == "offer" else f"Changed it, step {turn}.")
        options = {
            "unchecked": [OPEN, IMPLICIT, IMPLICIT, neutral],
            "checked": [*APPROVALS, neutral, neutral],
            "offer": APPROVALS[:1],
        }[agent]
        say(agent, chance.choice(options))
    commands = ["/clear"] * (number % 2) + ["/harbour-deploy"] * (number % 5 == 0)
    for command in commands:
        claude.user(f"<command-name>{command}</command-name>\n<command-args></command-args>")
    if number == 3:
        claude.call("rm", "Bash", command="rm -r build").result("rm", REFUSAL, True)
    return Session(name, project, turns, commands, plans, claude.records)


def write_transcripts(sessions):
    for session in sessions:
        write(claude_dir() / "projects" / f"-gone-quentin-{session.project}" / f"{session.name}.jsonl", session.records)


def load(app, sessions):
    """Store it, as a model would have read it."""
    write_transcripts(sessions)
    app.ask("import", paths=[], wait=False)
    said = episodes.select(app.store.graph)
    read.mark_read(app.store, said)
    for episode in said:
        if category := {OPEN.text: "wrong_approach", IMPLICIT.text: "premature_done"}.get(episode.text):
            read.correction(app.store, episode, category)
    app.ask("profile_report")
