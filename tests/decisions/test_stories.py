"""Short histories with one right outcome each, read by the real detector and put in order by the real timeline."""

import random
from pathlib import Path

import pytest

from soulgraph.core.items import Episode
from soulgraph.reflection.decisions import detect, timeline
from soulgraph.reflection.decisions.turns import EpisodeWithPrevious

STORIES = dict(story.split("\n", 1) for story in Path(__file__).with_name("stories.txt").read_text().split("\n== ")[1:])


def decisions_of(story):
    marks, found = {}, []
    for day, session in enumerate(story.split("\n--\n")):
        turns = []
        for minute, line in enumerate(filter(None, session.split("\n"))):
            role = "assistant" if line[0] in "AX" else "user"
            text = line[2:].replace("\\n", "\n")
            turns.append(Episode(id=f"{day} {line}", group="raw", text=text, at=86400 * day + 60 * minute, role=role))
            marks[turns[-1].id] = line[0]
        for before, turn in zip([None, *turns], turns, strict=False):
            found += detect.decisions(EpisodeWithPrevious(turn, before))
    return marks, found


def ends(found):
    entries = (timeline.TimelineEntry(one.id, one.at, detect.statement_of(one)) for one in found)
    return {entry.id: entry.until for entry in timeline.arrange(entries)}


@pytest.mark.parametrize("name", STORIES)
def test_story(name):
    marks, found = decisions_of(STORIES[name])
    until = ends(found)
    outcome = {source: "-" for one in found for source in one.sources}
    outcome |= {source: "+" for one in found if until[one.id] is None for source in one.sources}
    expected = {turn: mark.replace("X", "!") for turn, mark in marks.items() if mark in "+-!X"}
    assert {turn: outcome.get(turn, "!") for turn in expected} == expected
    assert ends(random.Random(1).sample(found, len(found))) == until
