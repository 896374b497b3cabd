import hashlib
import json
import sqlite3
import zipfile
from contextlib import closing

import pytest
from ingest.kit import START, Claude, own_words, row, write
from ingest.samples import CHATGPT, CLAUDE_AI, GEMINI_HEADER, GEMINI_MESSAGES

from soulgraph.agents.claude_code.paths import encoded
from soulgraph.core.times import day, iso


def note(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("packing", ["compact", "indented", "zip", "zip in a zip"])
@pytest.mark.parametrize(("conversation", "origin"), [(CHATGPT, "chatgpt"), (CLAUDE_AI, "claude.ai")])
def test_chat_exports(sent, tmp_path, conversation, origin, packing):
    text = json.dumps([conversation], indent=2 if packing == "indented" else None)
    path = note(tmp_path / "export/conversations-000.json", text).parent
    if packing.startswith("zip"):
        with zipfile.ZipFile(path := tmp_path / "export.zip", "w") as archive:
            archive.writestr("user.json", "{}")
            archive.writestr("conversations-000.json", text)
    if packing == "zip in a zip":
        with zipfile.ZipFile(path := tmp_path / "portal.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("User Online Activity/Files_1.zip", "not read")
            archive.write(tmp_path / "export.zip", "User Online Activity/Conversations_1-chatgpt-0001.zip")
    assert sent.collect(path).turns == [("user", "prompt", "Which queue?"), ("assistant", "reply", "NATS.")]
    assert {(m.origin, m.session, m.at) for m in sent.messages} == {(origin, "c1", START)}


def test_a_chat_export_that_is_cut_short_keeps_its_start_and_says_so(sent, tmp_path):
    sent.collect(note(tmp_path / "conversations.json", json.dumps([CLAUDE_AI, CLAUDE_AI])[:-40]))
    assert len(sent.messages) == 2
    assert "not valid JSON" in sent.report.errors[0]


def test_an_attachment_is_pasted_text(sent, tmp_path):
    attachments = [{"extracted_content": "Always drain the queue."}, {"file_name": "a.png"}]
    said = [{"uuid": text or "-", "sender": "human", "text": text, "attachments": attachments} for text in ("", "Why?")]
    sent.collect(note(tmp_path / "conversations.json", json.dumps([CLAUDE_AI | {"chat_messages": said}])))
    assert sent.texts == ["Always drain the queue.", "Why?\n\nAlways drain the queue."]
    assert [own_words(message.text, message.pasted) for message in sent.messages] == ["", "Why?"]


def test_claude_souls_starter_items_are_left_out(read):
    framework = {"source": "seed", "evidence": [{"type": "confirmed"}], "description": "Be brief."}
    frameworks = [framework | {"id": key, "name": key} for key in ("fw-starter-01", "fw-7")]
    records = [{"version": 1, "frameworks": frameworks}, {"id": "lesson-starter-01", "lesson": "Read first."}]
    assert read(records).texts == ["fw-7: Be brief."]


def test_messages_in_an_array(sent, tmp_path):
    assert sent.collect(note(tmp_path / "m.json", json.dumps([row("1", "a"), row("2", "b")]))).texts == ["a", "b"]


@pytest.mark.parametrize("form", ["object", "lines"])
def test_gemini_sessions(sent, tmp_path, form):
    chats = tmp_path / "tmp/x/chats"
    if form == "object":
        header = GEMINI_HEADER | {"projectHash": hashlib.sha256(b"/gone/dev/shop").hexdigest()}
        note(chats / "session-1.json", json.dumps(header | {"messages": GEMINI_MESSAGES}, indent=2))
    else:
        note(chats.parent / ".project_root", "/gone/dev/shop\n")
        draft = GEMINI_MESSAGES[1] | {"content": "", "toolCalls": []}
        write(chats / "session-1.jsonl", [GEMINI_HEADER, GEMINI_MESSAGES[0], draft, {"$set": {}}, *GEMINI_MESSAGES[1:]])
    sent.collect(tmp_path / "tmp")
    assert [(m.role, m.text, m.interrupted, m.place.name) for m in sent.messages] == [
        ("user", "fix @cart.py", False, "shop"),
        ("assistant", "Editing", False, "shop"),
        ("user", "keep floats", True, "shop"),
    ]
    assert [(action.tool, action.new, action.outcome) for action in sent.actions] == [("Edit", "int", "rejected")]


def test_a_decision_record_is_one_dated_document_of_its_repository(sent, tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    text = (
        f"---\nstatus: accepted\ndate: 2025-04-03\n---\n# Use NATS\n\n## Context\n{'Why. ' * 600}\n## Decision\nNATS."
    )
    note(tmp_path / "shop/docs/adr/0002-queue.md", text)
    note(tmp_path / "shop/node_modules/left-pad/README.md", "someone else's")
    (record,) = sent.collect(tmp_path / "shop").messages
    assert (record.role, record.via, record.place.name, day(record.at)) == ("system", "document", "shop", "2025-04-03")
    assert record.text.startswith("# Use NATS\n\nStatus: accepted") and record.text.endswith("NATS.")
    assert record.source_id.startswith("docs/adr/0002-queue.md#")


def test_a_long_note_is_split_and_an_edit_adds_one_section(sent, tmp_path):
    text = f"# Handbook\n## Tests\n{'Run them. ' * 250}\n```\n# a comment\n```\n"
    text += "<private>\n## Pay\n9000\n</private>\n## Deploys\n"
    path = note(tmp_path / "CLAUDE.md", text + "On Fridays.")
    assert len(sent.collect(path).texts) == 2
    assert sent.collect(note(path, text + "Never on Fridays.")).report.episodes == 1
    assert sent.texts[1:] == [f"# Handbook\n\n## Deploys\n{words}" for words in ("On Fridays.", "Never on Fridays.")]
    assert "9000" not in sent.texts[0]


@pytest.mark.parametrize("has_transcript", [True, False])
def test_a_memory_file_belongs_to_the_project_it_is_about(sent, tmp_path, has_transcript):
    project = tmp_path / "my-shop.v2"
    folder = tmp_path / "projects" / encoded(str(project))
    if has_transcript:
        write(folder / "s1.jsonl", Claude(cwd=f"{project}/src").user("hi").records)
    else:
        project.mkdir()
    sent.collect(note(folder / "memory/money.md", "---\nname: Money\ndescription: How we count\n---\nIn cents."))
    assert [(m.place.name, m.text) for m in sent.messages] == [("my-shop.v2", "# Money\n\nHow we count\n\nIn cents.")]


def test_a_claude_soul_folder(sent, tmp_path):
    root = tmp_path / ".soul"
    note(root / "files/SOUL.md", "# Soul\nBe brief.")
    note(root / "files/STATE.md", "generated")
    note(root / "data/snapshots/SOUL.md", "an old copy")
    frameworks = [
        {"name": "Shipped", "description": "with the tool", "source": "seed", "evidence": []},
        {"name": "Test first", "description": "then fix", "source": "discovered", "createdAt": START * 1000},
    ]
    note(root / "data/frameworks.json", json.dumps({"version": 1, "frameworks": frameworks}, indent=2))
    note(root / "data/lessons.json", json.dumps([{"id": "l", "lesson": "Read logs", "createdAt": START * 1000}]))
    log = {"session_id": "s1", "timestamp": iso(START), "corrections": [{"user_msg": "you never ran it"}]}
    write(root / "data/correction-log.jsonl", [log])
    with closing(sqlite3.connect(root / "data/memory.db")) as database:
        database.executescript(f"""
            CREATE TABLE memories (content, project, created_at, archived, source_file);
            CREATE TABLE journal_entries (content, project, created_at, session_id);
            INSERT INTO memories VALUES ('Prices are cents', 'shop', {START}000, 0, NULL),
                ('archived', NULL, 1, 1, NULL), ('Be brief.', NULL, 1, 0, 'SOUL.md');""")
    sent.collect(root)
    assert sorted((m.role, m.text) for m in sent.messages) == [
        ("assistant", "Prices are cents"),
        ("assistant", "Read logs"),
        ("assistant", "Test first: then fix"),
        ("system", "# Soul\n\nBe brief."),
        ("user", "you never ran it"),
    ]
    assert {m.at for m in sent.messages if m.via != "document"} == {START}
    assert (sent.report.errors, sent.report.warnings) == ([], [])
