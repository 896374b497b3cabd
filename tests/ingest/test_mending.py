"""A memory that 0.1.0 wrote is put right when a later version opens it."""

import json
from contextlib import contextmanager

import pytest
from ingest.kit import START, Claude, write
from ingest.samples import CLAUDE_AI
from ingest.test_rewinds import OTHER, RULE, abandoned, claude_ai, learned, with_rule

from soulgraph.agents.claude_code import transcript
from soulgraph.ingest import outbox
from soulgraph.ingest.readers import chats
from soulgraph.ingest.repair import OldImportRepair

TEMPLATE = "Keep watching the other session, and take notes.\n\n<watched_session>a cart</watched_session>\n\n"
HIDDEN = "/gone/.notes/observer"


@contextmanager
def as_in_0_1_0():
    """It knew nothing of rewinds, helper sessions, branches of claude.ai chats or attachments."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(OldImportRepair, "run", lambda self, again=False: None)
        patch.setattr(outbox.Outbox, "end_file", lambda self, path, mark, _: self._positions.update({path: mark}))
        patch.setattr(transcript, "_opens_helper_session", lambda first, text: False)
        patch.setattr(chats, "_PARENT", "unknown")
        patch.setattr(chats, "_with_attachments", lambda message, attachments: message)
        patch.setattr("soulgraph.ingest.collector._READERS_REVISION", 1)
        yield


def stored_by_0_1_0(app, *paths):
    with as_in_0_1_0():
        app.ask("import", paths=list(paths), wait=False)
    return learned(app)


def typed(app):
    return sorted(episode["text"] for episode in app.ask("episodes", role="user", limit=0))


@pytest.mark.parametrize("offsets", ["kept", "deleted"])
def test_rewound_prompts_stop_being_evidence_and_nothing_new_is_stored(app, scratch, offsets):
    projects = scratch / (".claude/projects" if offsets == "deleted" else "elsewhere")
    path = write(projects / "-gone-dev-shop/s1.jsonl", with_rule().user(OTHER, parentUuid="s1-1").records)
    assert stored_by_0_1_0(app, path)
    write(scratch / ".claude/projects/-gone-dev-blog/s2.jsonl", Claude("s2").user("never imported").records)
    if offsets == "deleted":
        (app.device.home.root / "offsets.db").unlink()
    app.ask("repair_old_imports")
    assert (learned(app), sorted(abandoned(app))) == ([], [RULE, "Understood."])
    assert "never imported" not in typed(app)


def test_an_edited_away_chat_message_is_found_in_the_export_it_came_from(app, scratch):
    (scratch / "chats.json").write_text(json.dumps([claude_ai({"start": "root", "old": "start", "new": "start"})]))
    stored_by_0_1_0(app, scratch / "chats.json")
    app.ask("repair_old_imports")
    assert abandoned(app) == ["old"]


@pytest.mark.parametrize(
    ("cwd", "entrypoint", "first", "is_gone", "is_typed"),
    [
        (HIDDEN, "sdk-ts", TEMPLATE, False, False),
        (HIDDEN, "sdk-ts", TEMPLATE, True, False),
        ("/gone/dev/shop", "sdk-ts", TEMPLATE, False, False),
        ("/gone/dev/shop", "sdk-ts", TEMPLATE, True, True),
        (HIDDEN, "cli", TEMPLATE, False, True),
        (HIDDEN, "cli", "", True, True),
    ],
)
def test_another_tools_prompts_stop_being_the_persons(app, scratch, cwd, entrypoint, first, is_gone, is_typed):
    path = write(scratch / "s1.jsonl", Claude(cwd=cwd, entrypoint=entrypoint).user(f"{first}Go.").user(RULE).records)
    assert stored_by_0_1_0(app, path)
    if is_gone:
        path.unlink()
    app.ask("repair_old_imports")
    assert (bool(learned(app)), bool(typed(app))) == (is_typed, is_typed)
    assert RULE in [hit["text"] for hit in app.ask("search", query="migrations by hand")["results"]]


def test_sessions_that_open_alike_in_a_hidden_folder_need_no_template(app, scratch):
    sessions = (Claude(f"s{n}", HIDDEN, START + 99 * n, entrypoint="sdk-ts").user(f"{RULE} {n}") for n in range(3))
    paths = [write(scratch / f"s{n}.jsonl", session.records) for n, session in enumerate(sessions)]
    assert stored_by_0_1_0(app, *paths)
    for path in paths:
        path.unlink()
    app.ask("repair_old_imports")
    assert (learned(app), typed(app)) == ([], [])


def test_attachments_arrive_with_the_next_import_and_teach_nothing(app, scratch):
    said = [{"uuid": "1", "sender": "human", "text": "Why?", "attachments": [{"extracted_content": RULE}]}]
    (scratch / "chats.json").write_text(json.dumps([CLAUDE_AI | {"chat_messages": said}]))
    stored_by_0_1_0(app, scratch / "chats.json")
    assert typed(app) == ["Why?"]
    app.ask("import", paths=[scratch / "chats.json"])
    assert [hit["text"] for hit in app.ask("search", query="migrations")["results"]] == [f"Why?\n\n{RULE}"]
    assert learned(app) == []
