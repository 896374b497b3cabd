import json
import os
import random

import pytest
from ingest.kit import START, Claude, Sent, busy_claude, busy_codex, row, write

from soulgraph.core import limits, places
from soulgraph.core.errors import SoulgraphError, Unavailable
from soulgraph.ingest import pauses, privacy
from soulgraph.ingest.live_capture import LiveCapture
from soulgraph.protocol.calls import Call


def test_a_repeat_reads_nothing_and_growth_reads_only_the_new(sent, tmp_path):
    session = Claude().user("one")
    path = write(tmp_path / "s.jsonl", session.records)
    assert sent.collect(path).collect(path).report.unchanged == 1
    sent.collect(write(path, session.reply("two").records))
    assert [[message.text for message in batch] for batch in sent.batches] == [["one"], ["two"]]


@pytest.mark.parametrize("build", [busy_claude, busy_codex])
def test_reading_as_it_grows_equals_reading_it_whole(tmp_path, build):
    data = write(tmp_path / "whole.jsonl", build().records).read_bytes()
    whole, pieces = Sent(tmp_path / "a").collect(tmp_path / "whole.jsonl"), Sent(tmp_path / "b")
    ends = [n + 1 for n, byte in enumerate(data) if byte == ord("\n")]
    for cut in sorted(at for end in ends for at in (end - 40, end - 1, end)):  # mid-line, and before the newline
        (tmp_path / "s.jsonl").write_bytes(data[:cut])
        assert pieces.collect(tmp_path / "s.jsonl").report.broken_lines == 0
    assert (pieces.messages, pieces.actions) == (whole.messages, whole.actions)


@pytest.mark.parametrize("text", ["x", "two", "a much longer replacement for the first line"])
def test_a_truncated_or_rewritten_transcript_is_read_again(sent, tmp_path, text):
    path = write(tmp_path / "s.jsonl", Claude().user("one").records)
    os.utime(path, (START, START))
    sent.collect(path).collect(write(path, Claude("s2").user(text).records))
    assert sent.texts == ["one", text]


def test_the_offset_waits_for_the_store(sent, tmp_path):
    def down(op, **arguments):
        if op == "add":
            raise Unavailable("down")
        return sent.call(op)

    path = write(tmp_path / "s.jsonl", Claude().user("one").records)
    sent.collector.call = Call(down)
    follower = LiveCapture(sent.collector)
    follower.schedule(path)
    follower.catch_up()
    assert str(follower.error) == "down"
    sent.collector.call = Call(sent.call)
    follower.catch_up(early=True)
    assert (sent.texts, follower.error) == (["one"], None)


@pytest.mark.parametrize("cause", ["another store", "damaged offsets", "asked"])
def test_offsets_are_dropped(sent, tmp_path, cause):
    path = write(tmp_path / "s.jsonl", Claude().user("one").records)
    sent.collect(path).by_key.clear()
    if cause == "another store":
        sent.store_id = "two"
    elif cause == "damaged offsets":
        (sent.home.root / "offsets.db").write_bytes(b"junk" * 2000)
    assert sent.collect(path, again=cause == "asked").texts == ["one"]


def test_offsets_hold_nobodys_words(read):
    sent = read(Claude().user("quokka").call("a", "Bash", command="echo quokka").records)
    assert b"quokka" not in (sent.home.root / "offsets.db").read_bytes()


def test_newest_files_go_first(sent, tmp_path):
    for name, age in (("a", 2), ("b", 0), ("c", 1)):
        os.utime(write(tmp_path / f"in/{name}.jsonl", Claude(name).user(name).records), (START, START - age))
    assert sent.collect(tmp_path / "in").texts == ["b", "c", "a"]


def test_bad_files_are_named_and_the_rest_loads(sent, tmp_path):
    good = write(tmp_path / "good.jsonl", [row("1", "kept")])
    (tmp_path / "junk.jsonl").write_bytes(random.Random(3).randbytes(4096))
    (tmp_path / "junk.jsonl.zst").write_bytes(b"not compressed")
    (tmp_path / "wide.jsonl").write_text(good.read_text(), encoding="utf-16")
    (tmp_path / "deep.json").write_text("[{" + '"a":{' * 100_000)
    (tmp_path / "empty").mkdir()
    os.mkfifo(tmp_path / "pipe")
    write(tmp_path / "timeless.jsonl", [row("1", "lost", time="01/02/2026")])
    causes = {
        "junk.jsonl": "no format",
        "junk.jsonl.zst": "Zstandard",
        "wide.jsonl": "UTF-16",
        "deep.json": "nested",
        "empty": "holds nothing",
        "pipe": "pipe",
        "missing.jsonl": "No such file",
        "timeless.jsonl": "line 1: '01/02/2026' is not an ISO 8601 time",
    }
    errors = sent.collect(*(tmp_path / name for name in causes), good).report.errors
    assert sent.texts == ["kept"]
    for name, cause in causes.items():
        assert any(f"{name}: " in error and cause in error for error in errors), name


def test_broken_lines_are_counted_and_skipped(sent, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "LINE_BYTES", 300_000)
    first, last = (json.dumps(record) for record in Claude().user("one").user("cut emoji \ud83d").records)
    broken = [
        '{"type": "user", ',
        "[1]",
        '{"a":' * 50_000,
        "x" * 700_000,
        '{"type": "user", "message": {"content": "a"}}',
    ]
    path = tmp_path / "s.jsonl"
    path.write_text("\ufeff" + "\r\n".join([first, *broken, "", '{"type": "of-the-future"}', last, ""]))
    assert (sent.collect(path).texts, sent.report.broken_lines) == (["one", "cut emoji ?"], 5)
    assert "line 5: the line is longer than" in sent.report.warnings[3]


def test_a_message_over_the_limit_is_cut_with_a_warning(read):
    sent = read([row("1", "word " * 300_000)])
    assert len(sent.texts[0]) <= limits.MESSAGE_CHARS
    assert "was cut" in sent.report.warnings[0]


def test_a_messages_file_names_what_is_wrong(read):
    rows = [
        row(1, "one", role="Human", time=START * 1000),
        row("1", "other"),
        row("2", "x", role="robot"),
        row("3", None),
    ]
    sent = read([*rows, row("1", "elsewhere", session="t")])
    assert [(m.source_id, m.role, m.at) for m in sent.messages] == [("1", "user", START)] * 2
    for warning, cause in zip(sent.report.warnings, ("already given", "'robot'", '"text"'), strict=True):
        assert cause in warning


def test_an_export_goes_to_the_store_as_it_is(read):
    records = [{"soulgraph_export": 1}, *({"node": n} for n in range(1200))]
    sent = read(records)
    assert sent.restored == records
    assert len(sent.batches) > 1


def test_live_capture_takes_transcripts_only(sent, tmp_path):
    (tmp_path / "notes.md").write_text("private notes")
    export = write(tmp_path / "e.jsonl", [{"soulgraph_export": 1}])
    assert (sent.collect(tmp_path / "notes.md", export, live=True).texts, sent.restored) == ([], [])


@pytest.mark.parametrize("entry", ["shop", "SH*", " Shop/", "/gone/dev/shop", "/Gone/DEV/", "/gone//*/./shop/"])
def test_an_excluded_project_sends_nothing(tmp_path, entry):
    write(tmp_path / "in/a.jsonl", busy_claude().records)
    write(tmp_path / "in/b.jsonl", Claude("s2", cwd="/gone/devices/workshop").user("kept").records)
    sent = Sent(tmp_path, exclude=[entry]).collect(tmp_path / "in")
    assert (sent.texts, sent.actions, sent.report.withheld) == (["kept"], [], 8)
    assert len(Sent(tmp_path).collect(tmp_path / "in").texts) == 9  # the same home, once the setting is gone


@pytest.mark.parametrize(
    "entry",
    [
        "git.example/team/*",
        "https://git.example/team/shop.git",
        "Git.Example/Team/Shop.git/",
        "git@git.example:TEAM/*",
        "ssh://git@git.example:22/team/shop",
        "https://www.git.example/team/",
        "team/shop",
    ],
)
def test_a_project_is_excluded_by_its_remote(tmp_path, entry):
    sent = Sent(tmp_path, exclude=[entry]).collect(write(tmp_path / "r.jsonl", busy_codex().records))
    assert (sent.texts, sent.actions, sent.report.withheld) == ([], [], 3)


@pytest.mark.parametrize(
    ("entry", "cwd", "expected"),
    [
        ("caf\u00e9", "/gone/CAFE\u0301", True),
        ("/gone/cafe\u0301", "/gone/Caf\u00e9/api", True),
        ("[wip] shop", "/gone/[wip] shop", True),
        ("c:\\dev", "C:\\Dev\\shop", True),
        ("~/Real", "~/link/src", True),
        ("~/link", "~/real/src", True),
        ("$HOME/link/*", "~/real/src", True),
        ("link", "~/link/src", True),
        ("src", "~/link/src", False),
        ("~/rea", "~/real", False),
        ("", "~/real", False),
    ],
)
def test_an_entry_matches_however_it_is_spelled(scratch, entry, cwd, expected):
    for folder in ("real/.git", "real/src"):
        (scratch / folder).mkdir(parents=True)
    (scratch / "link").symlink_to(scratch / "real")
    cwd = os.path.expanduser(cwd)
    assert privacy.is_excluded([entry], places.locate(cwd), cwd) == expected


def test_a_subagent_of_an_excluded_session_is_excluded_wherever_it_starts(tmp_path):
    write(tmp_path / "in/s1.jsonl", Claude().user("one").records)
    helper = Claude(cwd="/gone/dev/library", isSidechain=True, agentId="a").user("task")
    write(tmp_path / "in/s1/subagents/agent-a.jsonl", helper.records)
    assert Sent(tmp_path, exclude=["shop"]).collect(tmp_path / "in").texts == []


def test_an_edit_in_an_excluded_folder_is_left_out_of_another_projects_session(tmp_path):
    session = Claude().user("one").call("a", "Write", file_path="/gone/clients/a.py", content="x")
    sent = Sent(tmp_path, exclude=["/gone/clients"]).collect(write(tmp_path / "s.jsonl", session.records))
    assert (sent.texts, sent.actions) == (["one"], [])


def test_a_session_stays_excluded_when_the_agent_enters_another_repository(tmp_path):
    (tmp_path / "library/.git").mkdir(parents=True)
    session = Claude().user("one").user("two", cwd=str(tmp_path / "library"))
    assert Sent(tmp_path, exclude=["shop"]).collect(write(tmp_path / "s.jsonl", session.records)).texts == []


def test_a_transcript_that_cannot_be_read_is_reported(sent, tmp_path):
    follower = LiveCapture(sent.collector)
    follower.schedule(write(tmp_path / "s.jsonl", [{"format": "of the future"}]))
    follower.catch_up()
    assert "s.jsonl" in follower.error


def test_what_was_said_during_a_pause_is_never_imported(sent, tmp_path):
    session = Claude().user("before").user("during").call("a", "Bash", command="ls").user("after")
    path = write(tmp_path / "s.jsonl", session.records)
    pauses.pause(sent.home, START + 0.5)
    assert sent.collect(path).texts == ["before"]
    pauses.resume(sent.home, START + 2.5)
    assert (sent.collect(path, again=True).texts, sent.actions) == (["before", "after"], [])


def test_a_damaged_list_of_pauses_stops_imports(sent, read):
    (sent.home.root / "pauses.json").write_text("[[17")
    with pytest.raises(SoulgraphError, match="pauses.json"):
        read([row("1", "perhaps paused")])
    assert sent.texts == []
    (sent.home.root / "pauses.json").unlink()
    assert sent.collect(sent.home.root.parent / "input.jsonl").texts == ["perhaps paused"]


@pytest.mark.parametrize("part", ["is_withheld", "clean_message", "clean_action"])
def test_a_filter_that_fails_lets_nothing_through_and_loses_nothing(sent, tmp_path, monkeypatch, part):
    def broken(*arguments):
        raise OSError("broken")

    follower = LiveCapture(sent.collector)
    follower.schedule(write(tmp_path / "s.jsonl", Claude().user("one").call("a", "Bash", command="ls").records))
    with monkeypatch.context() as patched:
        patched.setattr(privacy, part, broken)
        follower.catch_up()
    assert (sent.texts, sent.actions, str(follower.error)) == ([], [], "broken")
    follower.catch_up(early=True)
    assert (sent.texts, len(sent.actions)) == (["one"], 1)


def test_private_words_are_not_sent_unless_the_agent_repeats_them(sent, tmp_path):
    session = Claude().user("<private>quokka</private>").user("a <private>quokka</private>").reply("A quokka?")
    path = write(tmp_path / "in/s.jsonl", session.records)
    before = path.read_bytes()
    (tmp_path / "in/note.md").write_text("b <private>quokka</private>")
    assert sorted(text[-11:] for text in sent.collect(tmp_path / "in").texts) == [
        "A quokka?",
        "a [private]",
        "b [private]",
    ]
    assert path.read_bytes() == before


def test_links_are_followed_and_each_file_is_read_once(sent, tmp_path):
    top = tmp_path / "projects"
    plain = write(top / "blog/s1.jsonl", Claude("s1").user("plain").records)
    write(tmp_path / "synced/shop/s2.jsonl", Claude("s2").user("in a linked folder").records)
    write(tmp_path / "s3.jsonl", Claude("s3").user("a linked file").records)
    write(tmp_path / "s4.jsonl", Claude("s4").user("outside").records)
    links = {"shop": "../synced/shop", "again": "shop", "shop/loop": top, "up": "..", "a-blog": "blog"}
    links |= {"s3.jsonl": "../s3.jsonl", "twin.jsonl": plain, "gone": "nowhere", "self": "self"}
    for name, target in links.items():
        (top / name).symlink_to(target)
    assert sorted(sent.collect(top, top / "again").texts) == ["a linked file", "in a linked folder", "plain"]
    assert (sent.report.files, sent.report.errors) == (3, [])


def test_live_capture_follows_links(sent, tmp_path):
    write(tmp_path / "synced/s1.jsonl", Claude().user("one").records)
    write(tmp_path / "other/agent-a.jsonl", Claude(isSidechain=True, agentId="a").user("task").records)
    (tmp_path / "synced/s1/subagents").mkdir(parents=True)
    (tmp_path / "synced/s1/subagents/more").symlink_to(tmp_path / "other")
    (tmp_path / "shop").symlink_to(tmp_path / "synced")
    follower = LiveCapture(sent.collector)
    follower.schedule(tmp_path / "shop/s1.jsonl")
    follower.catch_up()
    assert sorted(sent.texts) == ["one", "task"]


def test_calls_are_redacted_before_they_are_cut(read):
    token = "ghp_" + "a1B2" * 9
    session = Claude().call("a", "Bash", command="x" * (limits.COMMAND_CHARS - 20) + f" {token}")
    session.call("b", "Write", file_path="/gone/dev/shop/.env.local", content="DSN=plainword")
    command, edit = read(session.records).actions
    assert (command.command[-11:], edit.new) == (" [redacted]", None)
