"""What the person took back is no evidence, in any format and whenever the rewind becomes known."""

import json
import os
from datetime import datetime

import pytest
from ingest.kit import START, Claude, Codex, write

from soulgraph.core.times import iso
from soulgraph.graph import episodes
from soulgraph.ingest import outbox
from soulgraph.reflection.findings import Findings, Quote, Summary, Teaching

RULE = "From now on, never write migrations by hand. We'll use MongoDB for the orders because the fields vary."
OTHER = "leave the storage alone and add an index"


class Tree(Claude):
    """Each record follows the one before it, unless it names another parent."""

    def add(self, kind, content=None, **fields):
        parent = self.records[-1]["uuid"] if self.records else None
        return super().add(kind, content, **{"parentUuid": parent} | fields)


def with_rule():
    return Tree().user("how are orders stored?").reply("In one table.").user(RULE).reply("Understood.")


def load(app, path, records):
    app.ask("import", paths=[write(path, records)], wait=False)


def abandoned(app):
    return [episode["text"] for episode in app.ask("episodes", limit=0) if episode["abandoned"]]


def learned(app):
    app.ask("reflect")
    return [item["text"] for op in ("principles", "decisions", "corrections") for item in app.ask(op)]


@pytest.fixture
def transcript(scratch):
    return scratch / "projects/-gone-dev-shop/s1.jsonl"


def test_a_rewound_turn_stays_searchable_and_teaches_nothing(app, transcript):
    load(app, transcript, with_rule().user(OTHER, parentUuid="s1-1").records)
    assert sorted(abandoned(app)) == [RULE, "Understood."]
    assert learned(app) == []
    assert RULE in [hit["text"] for hit in app.ask("search", query="migrations by hand")["results"]]


@pytest.mark.parametrize("first_from", ["transcript", "history"])
def test_a_later_rewind_takes_back_what_was_learned(app, scratch, transcript, first_from):
    session = with_rule()
    listed = [{"display": RULE, "timestamp": (START + 2) * 1000, "project": "/gone/dev/shop", "sessionId": "s1"}]
    load(app, *((transcript, session.records) if first_from == "transcript" else (scratch / "history.jsonl", listed)))
    assert any("migrations" in text for text in learned(app))
    load(app, transcript, session.user(OTHER, parentUuid="s1-1").records)
    assert learned(app) == []
    load(app, scratch / "copy/history.jsonl", listed)
    assert learned(app) == []


def test_a_rule_that_is_withdrawn_and_sent_again_counts_once(app, transcript):
    load(app, transcript, with_rule().user(RULE, parentUuid="s1-1").reply("Will do.").records)
    app.ask("reflect")
    assert [principle["evidence"] for principle in app.ask("principles")] == [["s1-4"]]


def test_a_models_findings_go_with_the_turn_and_its_summary_stays(app, transcript):
    session = with_rule()
    load(app, transcript, session.records)
    said = next(episode for episode in episodes.select(app.store.graph) if episode.text == RULE)
    common = {"reading": "r", "route": "backend", "at": said.at, "project_id": said.project_id}
    quote = Quote(episode=said.id, words=RULE, at=said.at, session="s1", project_id=said.project_id)
    teaching = Teaching(id="t", text="No.", action="add", principle="p", strength="lasting", quotes=(quote,), **common)
    app.store.cached(Findings).add(
        [teaching, Summary(id="s", text="Orders.", session="s1", covers=(said.id,), **common)]
    )
    load(app, transcript, session.user(OTHER, parentUuid="s1-1").records)
    assert learned(app) == []
    assert list(app.store.cached(Findings).by_id) == ["s"]


def test_a_rewind_in_a_fork_leaves_the_original_alone(app, transcript):
    load(app, transcript, with_rule().records)
    forked = [record | {"sessionId": "fork"} for record in with_rule().user(OTHER, parentUuid="s1-1").records]
    load(app, transcript.with_name("fork.jsonl"), forked)
    assert abandoned(app) == []


def test_a_rewind_covers_queued_prompts_and_may_reach_the_first_prompt(read):
    session = Tree().user("a").reply("b").user("c").queued("d").user("e", parentUuid="s1-1").user("f", parentUuid=None)
    assert [(one.start - START, one.end - START) for one in read(session.records).rewinds] == [(2, 4), (0, 5)]


NO_REWINDS = {
    "parallel calls": lambda t: t.call("a", "Bash").call("b", "Bash").result("a", parentUuid="s1-4").result("b"),
    "a queued prompt": lambda t: t.add(
        "attachment", attachment={"type": "queued_command", "prompt": "x"}, parentUuid="s1-1"
    ),
    "compaction": lambda t: t.add("system", parentUuid=None).user("summary", isCompactSummary=True),
    "clearing": lambda t: t.user("Caveat", isMeta=True, parentUuid=None),
    "commands under one caveat": lambda t: t.user("Caveat", isMeta=True).user("a").user("b", parentUuid="s1-4"),
    "a sub-agent": lambda t: t.user("task", isSidechain=True, parentUuid=None),
    "a prompt written twice": lambda t: t.user(RULE, parentUuid="s1-1", timestamp=iso(START + 2)),
}


@pytest.mark.parametrize("branching", NO_REWINDS)
def test_other_branches_are_no_rewinds(read, branching):
    assert read(NO_REWINDS[branching](with_rule()).user(OTHER).records).rewinds == []


def test_codex_rolls_back_the_turns_that_still_stand(app, scratch):
    rollout = Codex().user("kept").reply("one").user("second").reply("two").user("third")
    load(app, scratch / "rollout.jsonl", rollout.records)
    rollout.event("thread_rolled_back", num_turns=1).user("").event("thread_rolled_back", num_turns=2).user("new")
    load(app, scratch / "rollout.jsonl", rollout.records)
    assert sorted(abandoned(app)) == ["second", "third", "two"]


def test_codex_reverts_into_a_new_file_that_is_read_first(app, scratch, monkeypatch):
    monkeypatch.setattr(outbox, "_ENTRIES", 1)

    def rollout(name, built):
        path = write(scratch / f"sessions/2026/03/01/rollout-2026-03-01T09-00-00-{name}.jsonl", built.records)
        os.utime(path, (START, datetime.fromisoformat(built.records[-1]["timestamp"]).timestamp()))
        return path.stat().st_size

    first = Codex("t").user("kept")
    base = {"thread_id": "t", "end_byte_offset": rollout("t", first)}
    rollout("t", first.user("second").reply("two"))
    second = Codex("t", START + 50, history_base=base).user("also kept")
    later = {"thread_id": "r1", "end_byte_offset": rollout("t_r1", second)}
    rollout("t_r1", second.user("third"))
    rollout("t_r2", Codex("t", START + 100, history_base=later).user("new"))
    rollout("fork", Codex("fork", START + 150, history_base=base, forked_from_id="t"))
    rollout("u", Codex("u").user("the only prompt"))
    rollout("u_r3", Codex("u", START + 50).user("anew"))
    app.ask("import", paths=[scratch / "sessions"], wait=False)
    assert sorted(abandoned(app)) == ["second", "the only prompt", "third", "two"]


def test_geminis_older_form_is_rewritten_by_a_rewind(app, scratch):
    for texts in ("abc", "ad"):
        messages = [{"id": t, "type": "user", "timestamp": iso(START + ord(t)), "content": t} for t in texts]
        whole = {"sessionId": "g", "projectHash": "h", "startTime": iso(START), "messages": messages}
        (scratch / "session-1.json").write_text(json.dumps(whole, indent=2))
        app.ask("import", paths=[scratch / "session-1.json"], wait=False)
    assert sorted(abandoned(app)) == ["b", "c"]


def test_gemini_rewinds_to_before_a_message(app, scratch):
    def said(text):
        return {"id": text, "type": "user", "timestamp": iso(START), "content": text}

    records = [{"sessionId": "g", "projectHash": "h"}, said("a"), said("b"), said("c"), {"$rewindTo": "b"}, said("d")]
    load(app, scratch / "session-1.jsonl", records)
    assert sorted(abandoned(app)) == ["b", "c"]


def chatgpt(parents):
    def node(key):
        return {"parent": parents[key], "message": {"id": key, "author": {"role": "user"}, "content": {"parts": [key]}}}

    return {"id": "c", "create_time": START, "current_node": [*parents][-1], "mapping": {k: node(k) for k in parents}}


def claude_ai(parents):
    messages = [{"uuid": k, "sender": "human", "text": k, "parent_message_uuid": up} for k, up in parents.items()]
    return {"uuid": "c", "created_at": iso(START), "chat_messages": messages}


@pytest.mark.parametrize("export", [chatgpt, claude_ai])
def test_a_later_export_shows_that_a_prompt_was_edited(app, scratch, export):
    first = {"start": "root", "old": "start"}
    for name, parents in (("a.json", first), ("b.json", first | {"unseen": "start", "new": "start"})):
        (scratch / name).write_text(json.dumps([export(parents)]))
        app.ask("import", paths=[scratch / name], wait=False)
    stored = {episode["text"]: episode["abandoned"] for episode in app.ask("episodes", limit=0)}
    assert stored == {"start": False, "old": True, "new": False}


def test_with_no_current_node_the_newest_branch_stands(read):
    export = chatgpt({"start": "root", "new": "start", "old": "start"}) | {"current_node": None}
    for seconds, key in enumerate(("start", "old", "new")):
        export["mapping"][key]["message"]["create_time"] = START + seconds
    assert read([export]).texts == ["start", "new"]


def test_the_first_prompt_of_a_claude_ai_chat_can_be_edited(read):
    assert read([claude_ai({"old": None, "after": "old", "new": None, "last": "new"})]).texts == ["new", "last"]
