import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import pytest
from graphiti_core.driver.falkordb import STOPWORDS
from graphiti_core.nodes import EpisodicNode
from support.history import START, session

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.items import Seed
from soulgraph.core.messages import Action, Place
from soulgraph.graph import actions, episodes, items
from soulgraph.graph.items import Link

GROUPS = ("soul", "topic_lab")


def chain(store):
    return {(row["a"], row["b"]) for row in store.graph.query("MATCH (a)-[:NEXT]->(b) RETURN a.uuid AS a, b.uuid AS b")}


def test_the_same_episode_sent_twice_is_one_episode(store):
    messages = session("s", "hello", "hi")
    assert store.add(messages + messages)["episodes"] == 2
    assert store.add(messages)["episodes"] == 0
    assert [episode.text for episode in episodes.select(store.graph)] == ["hello", "hi"]


def test_messages_arriving_in_any_order_form_one_chain(store):
    messages = session("s", *(f"turn {n}" for n in range(12)))
    shuffled = random.Random(1).sample(messages, len(messages))
    for start in range(0, 12, 3):
        store.add(shuffled[start : start + 3])
    ids = [message.id for message in messages]
    assert chain(store) == set(pairwise(ids))
    assert [episode.previous for episode in episodes.select(store.graph)] == [None, *ids[:-1]]

    store.remove([ids[0], ids[5]])
    kept = ids[1:5] + ids[6:]
    assert chain(store) == set(pairwise(kept))
    assert [episode.previous for episode in episodes.select(store.graph)] == [None, *kept[:-1]]


def test_text_stays_text(store):
    texts = [
        '"}) DETACH DELETE n //',
        "C:\\temp\\",
        "\\\" $x `y` 'z'",
        "line\nbreak\ttab\r",
        "議事録 🙂",
        "\\u0041 \\n",
    ]
    store.add(session("s", *texts, "nul\0 and \ud800", project="my-app 'v2'"))
    stored = episodes.select(store.graph, project_id=store.projects.named("my-app 'v2'").id)
    assert [episode.text for episode in stored] == [*texts, "nul  and ?"]


def test_graphiti_reads_every_group_from_one_graph(store):
    first, second = session("s", "hello", "hi")
    store.add([first, replace(second, group="soul")])
    found = store.graph.run(EpisodicNode.get_by_group_ids(store.graph.driver, ["raw", "soul"]))
    assert {(node.group_id, node.content) for node in found} == {("raw", "hello"), ("soul", "hi")}
    assert store.graph.query("MATCH (:Episodic)-[:IN]->(:Session)-[:IN]->(p:Project) RETURN DISTINCT p.name AS p") == [
        {"p": "shop"}
    ]


@pytest.mark.parametrize("history_first", [True, False])
def test_a_prompt_from_the_history_list_merges_with_its_transcript_copy(store, history_first):
    typed = [replace(message, origin="claude-code") for message in session("s", "use tabs", "ok")]
    listed = [replace(typed[0], key="listed", source_id="listed", origin="history")]
    for _ in range(2):
        added = [store.add(batch)["episodes"] for batch in ([listed, typed] if history_first else [typed, listed])]
    assert added == [0, 0]
    assert [episode.source_id for episode in episodes.select(store.graph)] == ["s/0", "s/1"]


def test_derived_items_cite_their_sources_and_are_written_once(store):
    first, second = session("s", "hello", "hi")
    store.add([first, second])
    insight = Seed(id="abcdef0123456789", text="greetings", at=START, by="local", status="new", citations={})
    insight = replace(insight, sources=(first.id,))
    (stored,) = store.put([insight], [Link(insight.id, "DRAWS_ON", first.id)])
    assert stored == items.one(store.graph, "abcdef")
    assert stored.to_json()["evidence"] == ["s/0"]
    assert store.put([insight], [Link(insight.id, "DRAWS_ON", second.id)]) == [stored]
    assert [item.id for item in items.neighbours(store.graph, insight.id, "DRAWS_ON")] == [second.id]
    assert store.put([replace(insight, text="salutations")])[0].seq > stored.seq
    with pytest.raises(NotFound, match="search"):
        items.one(store.graph, "0000000")


def test_a_cursor_passes_a_batch_only_once_it_is_handled(store):
    store.add(session("s", "a", "b", "c"))
    assert [episode.text for episode in next(store.unprocessed_episodes("step", size=2))] == ["a", "b"]
    assert [[episode.text for episode in batch] for batch in store.unprocessed_episodes("step", size=2)] == [
        ["a", "b"],
        ["c"],
    ]
    assert list(store.unprocessed_episodes("step")) == []


def test_an_action_gets_its_outcome_later(store):
    action = Action("call", "s", START, "Bash", command="make")
    assert store.add([], [action])["actions"] == 1
    assert store.add([], [replace(action, outcome="failed"), action])["actions"] == 0
    assert actions.of_session(store.graph, "s") == [replace(action, outcome="failed")]


def test_a_name_that_fits_two_projects_is_an_error_that_lists_them(store):
    ids = [store.projects.resolve(Place("api", f"/src/{owner}/api", is_root=True)).id for owner in ("a", "b")]
    with pytest.raises(SoulgraphError, match=f"{ids[0]}.*{ids[1]}"):
        store.projects.named("api")
    assert store.projects.named(ids[1]).paths == ["/src/b/api"]


def test_nudges_share_a_daily_cap(open_app):
    store = open_app({"daily_nudges": 2}).store
    store.clock = lambda: START
    assert not store.nudges.take(interactive=False)
    assert [store.nudges.take(interactive=True) for _ in range(3)] == [True, True, False]
    store.clock = lambda: START + 86400
    assert store.nudges.take(interactive=True)


@pytest.mark.parametrize("name", ["my-app", "3f2b8c1e-9d4a-4e6f-8a7b-0c1d2e3f4a5b"])
def test_writes_made_at_once_to_two_groups_are_read_back_after_a_restart(open_app, name):
    app = open_app()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda group: app.send("save", text=f"quokka {group}", project=name, group=group), GROUPS))
    app = open_app()
    for group in GROUPS:
        found = app.ask("search", query="quokka", project=name, group=group)["results"]
        assert [item["text"] for item in found] == [f"quokka {group}"]


def test_the_indexes_of_entities_and_facts_are_graphitis_own(app):
    def indexes():
        rows = app.store.graph.query("CALL db.indexes() YIELD label, types, stopwords")
        return {row["label"]: (dict(row["types"]), row["stopwords"]) for row in rows}

    ours = indexes()
    assert app.store.graph.driver  # Graphiti's driver creates whichever of its indexes are missing
    with_graphitis = indexes()
    assert ours.items() <= with_graphitis.items()
    assert with_graphitis.keys() - ours.keys() == {"Episodic", "MENTIONS", "HAS_MEMBER", "HAS_EPISODE", "NEXT_EPISODE"}
    assert set(ours["Entity"][1]) == set(STOPWORDS)
