from collections import Counter
from dataclasses import replace
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest
from support.history import DAY, START, session

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.messages import Action
from soulgraph.daemon.steps.reflecting import digest_sessions
from soulgraph.graph import profile as nodes
from soulgraph.profile import habits, lexicon
from soulgraph.profile.digest import plan_marks

TOKYO = timezone(timedelta(hours=9))
STANCES = ("approval", "open", "implicit", "neutral")


def metrics(app, **options):
    return app.ask("profile_report", **options)["report"]["metrics"]


def tally(turns):
    return {stance: sum(turn.said.stance == stance for turn in turns) for stance in STANCES}


def month(at):
    return datetime.fromtimestamp(at, TOKYO).strftime("%Y-%m")


def test_every_metric_equals_one_recomputed_from_the_known_history(app, known, build):
    found = metrics(app, zone="Asia/Tokyo")
    turns = [turn for one in known for turn in one.turns]
    times = [datetime.fromtimestamp(turn.at, TOKYO) for turn in turns]

    assert (found["sessions"], found["prompts"]) == (len(known), len(turns))
    assert (found["first_day"], found["active_days"]) == ("2026-01-31", len({time.date() for time in times}))
    assert found["hours"] == np.bincount([time.hour for time in times], minlength=24).tolist()
    assert found["weekdays"] == np.bincount([time.isoweekday() - 1 for time in times], minlength=7).tolist()
    assert found["reply_words"] == np.median([len(turn.said.text.split()) for turn in turns if turn.agent])

    assert found["convergence"] == tally(turns)
    assert min(tally(turns).values()) > 3
    months = {month(turn.at) for turn in turns}
    assert found["convergence_over_time"] == {m: tally([t for t in turns if month(t.at) == m]) for m in months}
    for kind, tag in (("unchecked", "unchecked"), ("checked", "checked"), ("offer", "question")):
        assert found["preceded_by"][tag] == tally([turn for turn in turns if turn.agent == kind])
    offers = sum(turn.agent == "offer" for turn in turns)
    assert found["offers"] == {"commit": {"total": offers, "accepted": offers, "declined": 0}}

    costs, pushbacks = [], 0
    for one in known:
        order = [turn.said.stance for turn in one.turns]
        for position, stance in enumerate(order):
            if stance in ("open", "implicit"):
                pushbacks += 1
                costs += [order[position:].index("approval")] if "approval" in order[position:] else []
    p90 = np.percentile(costs, 90, method="inverted_cdf")
    assert 0 < len(costs) < pushbacks
    assert p90 > np.median(costs)
    recovery = [found["recovery"][name] for name in ("pushbacks", "settled", "median", "p90")]
    assert recovery == [pushbacks, len(costs), np.median(costs), p90]

    plans = [plan for one in known for plan in one.plans]
    rigour = {m: (plans["total"], plans["out_of_scope"]) for m, plans in found["plans_over_time"].items()}
    by_month = {month(at): [has for other, has in plans if month(other) == month(at)] for at, _ in plans}
    assert rigour == {m: (len(marks), sum(marks)) for m, marks in by_month.items()}
    assert found["plans"]["approved"] == len(plans)

    assert found["verbs"] == Counter(turn.said.verb for turn in turns if turn.said.verb)
    earlier, lately = (Counter(turn.said.verb for turn in part) for part in (turns[:72], turns[72:]))
    assert found["rising"] == [{"verb": "rename", "before": 0, "recent": lately["rename"]}]
    assert {"verb": "run", "before": earlier["run"], "recent": 0} in found["fading"]

    commands = Counter(command for one in known for command in one.commands)
    assert (found["slash_commands"], found["inputs"]) == (commands, len(turns) + commands.total())
    assert found["languages"] == Counter(turn.said.language for turn in turns if turn.said.language)
    assert found["file_types"] == {"Python": sum(turn.agent in ("checked", "unchecked") for turn in turns)}
    assert found["refused_calls"] == {"Shell commands": 1}
    for project in found["projects"]:
        own = [turn for one in known if one.project == project["name"] for turn in one.turns]
        assert project["replies"] == tally(own)
        assert project["checks"] == {"uv run pytest": sum(turn.agent == "checked" for turn in own)}

    _, files = build(app, zone="+0900")
    replies, approvals = sum(tally(turns).values()), tally(turns)["approval"]
    for name in ("numbers.md", "PROFILE.md", "PROFILE.html"):
        assert f"Of {replies} replies, {approvals / replies:.0%} approve" in files[name]
        assert f"{commands.total()} of {len(turns) + commands.total()} inputs" in files[name]
    assert f"| 06 | {sum(time.hour == 6 for time in times)} |" in files["numbers.md"]


def test_digests_follow_what_arrives_later(app, store):
    first, reply, second = session("a", "add a cart", "Added.", "now fix the total")
    edit = Action(key="e", session="a", at=reply.at, tool="Edit", path="/cart.py")
    store.add([second], [edit])
    assert metrics(app)["prompts"] == 1
    store.add([first, reply])
    assert list(metrics(app)["preceded_by"]) == ["unchecked"]
    store.add([], [replace(edit, outcome="rejected")])
    assert metrics(app)["refused_calls"] == {"Edits": 1}


def test_reflection_digests_a_session_once_it_is_quiet(store):
    store.add(session("old", "add a cart") + session("live", "add a till", day=1))
    store.clock = lambda: START + DAY + 60
    digest_sessions(store)
    assert len(list(nodes.digests(store.graph))) == 1


def test_only_what_the_person_typed_counts(app, store):
    typed, other = session("s", "see this\nrun the tests"), session("s", "add a cart", project="blog")
    machine = [replace(m, role="system", via="unattended") for m in session("script", "run the tests")]
    task = [replace(m, key="t", thread="agent-1") for m in session("s", "run the tests")]
    store.add([replace(typed[0], pasted=((9, 22),)), *other, *machine, *task])
    found = metrics(app)
    assert (found["sessions"], found["prompts"], found["verbs"]) == (2, 2, {"add": 1})


def test_an_unknown_time_zone_is_named(app):
    with pytest.raises(SoulgraphError, match="Mars/Olympus.*TZ"):
        metrics(app, zone="Mars/Olympus")


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("ok, can you please commit and open a pr?", {"commit", "pull_request"}),
        ("don't commit yet, and do not run the tests", set()),
        ("the commit hook fails when we run tests", set()),
        ("fix it.\nthen add a regression test", {"add_tests"}),
        ("幫我跑一下測試", {"run_tests"}),
        ("", set()),
    ],
)
def test_a_habit_is_a_request_and_not_a_mention(prompt, expected):
    assert set(habits.asked(prompt)) == expected


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("done. want me to commit this?", "commit"),
        ("want me to commit and push?", "outward"),
        ("shall i fix it and delete the old table?", "destructive"),
        ("want me to commit, or leave it staged?", None),
        ("want me to commit? i went on and did more.", None),
    ],
)
def test_an_offer_is_classed_by_its_gravest_part(reply, expected):
    assert lexicon.offer(reply) == expected


def test_a_plan_needs_a_section_and_not_a_mention():
    assert plan_marks("## 3. Non-goals\nNone\n## Test plan\npytest")[1:] == (True, True)
    assert plan_marks("The variable goes out of scope, which the tests verify.")[1:] == (False, False)
