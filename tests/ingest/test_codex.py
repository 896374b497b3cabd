import pytest
from ingest.kit import START, Codex, busy_codex, write

from soulgraph.core import zstd
from soulgraph.core.times import iso


def test_a_rollout_gives_its_turns_and_calls(read):
    sent = read(busy_codex().records)
    assert [(m.role, m.text, m.interrupted) for m in sent.messages] == [
        ("user", "add a cart", False),
        ("assistant", "The tests fail", False),
        ("user", "use pnpm", True),
    ]
    assert [(action.tool, action.command, action.outcome) for action in sent.actions] == [
        ("Bash", "npm test", "failed")
    ]
    first = sent.messages[0]
    assert (first.source_id, first.branch) == (f"019d-5:{iso(START + 6)}", "main")
    assert (first.place.name, first.place.remotes) == ("shop", ("git.example/team/shop",))


def test_compressing_a_rollout_changes_nothing(sent, tmp_path):
    plain, packed = write(tmp_path / "r.jsonl", busy_codex().records), tmp_path / "r.jsonl.zst"
    with zstd.open(packed, "wb") as file:
        file.write(plain.read_bytes())
    assert sent.collect(packed).report.episodes == 3
    assert sent.collect(plain).report.episodes == 0


def test_a_patch_is_an_edit_for_each_file(read):
    patch = "*** Begin Patch\n*** Update File: a.py\n@@\n same\n-old\n+new\n*** Add File: /x/b.py\n+made\n*** End Patch"
    rollout = Codex().add("response_item", type="custom_tool_call", name="apply_patch", call_id="p", input=patch)
    sent = read(rollout.output("p", '{"output":"Success","metadata":{"exit_code":0}}').records)
    assert [(a.tool, a.path, a.old, a.new, a.outcome) for a in sent.actions] == [
        ("Edit", "/gone/dev/shop/a.py", "old", "new", "ok"),
        ("Write", "/x/b.py", None, "made", "ok"),
    ]


def test_an_editors_context_is_not_the_prompt(read):
    text = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nrename it\n"
    assert read(Codex().user(text).records).texts == ["rename it"]


def test_exec_has_no_typed_prompts(read):
    assert read(Codex(source="exec").user("lint").records).turns == [("system", "unattended", "lint")]


def test_a_message_logged_as_an_event_and_as_an_item_counts_once(read):
    item = {"type": "UserMessage", "content": [{"text": "go on"}]}
    rollout = Codex().user("go on").event("item_completed", item=item).reply("ok").event("item_completed", item=item)
    assert read(rollout.records).texts == ["go on", "ok", "go on"]


def forked(**meta):
    fork = Codex("019d-7", forked_from_id="019d-5", **meta).add("session_meta", after=0, id="019d-5", source="cli")
    fork.event("task_started", turn_id="019d-6", after=0).user("add a cart")
    return fork.event("task_started", turn_id="019d-8", after=0).user("review it", after=0.001).records


def test_a_subagent_does_not_repeat_its_parent(read):
    sent = read(forked(source={"subagent": {"thread_spawn": {"parent_thread_id": "019d-5"}}}))
    assert [(m.role, m.text, m.session, m.thread) for m in sent.messages] == [
        ("system", "review it", "019d-5", "019d-7")
    ]


def test_without_turn_ids_the_copy_is_told_by_its_time(read):
    fork = Codex("019d-7", forked_from_id="019d-5", source={"subagent": "review"}).user("add a cart", after=0.001)
    assert read(fork.reply("Reviewed").records).texts == ["Reviewed"]


@pytest.mark.parametrize("has_parent", [True, False])
def test_a_forks_copy_of_its_parent_counts_once(sent, tmp_path, has_parent):
    write(tmp_path / "sessions/2026/03/02/rollout-t-019d-7.jsonl", forked())
    if has_parent:
        write(tmp_path / "sessions/2026/03/01/rollout-t-019d-5.jsonl", Codex().user("add a cart").records)
    assert sorted(sent.collect(tmp_path / "sessions").texts) == ["add a cart", "review it"]
