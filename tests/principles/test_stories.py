"""Whole histories, each with one right outcome."""

from pathlib import Path

import pytest

from soulgraph.recall.principles import relevant
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.updater import PrincipleUpdater
from soulgraph.reflection.signals import step


def learn(store):
    step.run(store)
    store.cached(PrincipleUpdater).update()


STORIES = [block.strip().split("\n") for block in Path(__file__).with_name("stories.txt").read_text().split("\n= ")[1:]]


@pytest.mark.parametrize("story", STORIES, ids=[story[0] for story in STORIES])
def test_story(app, tell, story):
    texts, marked, prompts = {}, set(), []
    for line in story[1:]:
        project, turns = line.split(": ", 1)
        if line[0] in "+-":
            prompts.append((line[0] == "+", project[2:], *turns.split(" -> ")))
            continue
        turns = turns.replace("\\n", "\n").split(" | ")
        for turn, message in zip(
            turns, tell(*(t.lstrip("*") for t in turns), project=project, reflect=False), strict=True
        ):
            texts[message.id] = turn
            marked |= {message.id} if turn.startswith("*") else set()
    learn(app.store)

    live = [principle for principle in verdicts.listed(app.store) if principle.is_live]
    citing = [principle for principle in live if 2 * len(marked & set(principle.sources)) > len(marked)]
    if story[0].startswith(("none", "candidate")):
        assert [principle.text for principle in live] == []
        assert not marked or any(marked & set(principle.sources) for principle in verdicts.listed(app.store))
    else:
        assert len(citing) == 1
        assert (citing[0].scope == "global") == story[0].startswith("global")
    for is_wanted, project, prompt, words in prompts:
        called_up = relevant(app.store, prompt, app.store.projects.id_of(project))
        assert any(words in texts[source] for one in called_up for source in one.sources) == is_wanted, prompt
