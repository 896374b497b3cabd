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


def test_code_modes_calls_are_read_from_their_items(read):
    changes = {
        "/x/a.py": {"type": "update", "unified_diff": "@@ -1 +1 @@\n same\n-old\n+new\n", "move_path": "/x/b.py"},
        "/x/c.py": {"type": "add", "content": "made\n"},
        "/x/d.py": {"type": "delete", "content": "gone\n"},
        "/x/e.py": {"type": "update", "unified_diff": "@@ -0,0 +1 @@\n+A=quokka\n", "move_path": "/x/.env"},
    }
    rollout = Codex().add("response_item", type="custom_tool_call", name="exec", call_id="s", input="await work()")
    rollout.ran("1", "npm test", 1, "TypeError: no cart", cwd="file:///x/my%20shop", started=START + 1)
    rollout.item("FileChange", id="2", changes=changes, status="completed")
    rollout.ran("3", "ls", 0, source="user_shell").ran("4", "npm start", None).ran("5", "rm a", None, status="declined")
    rollout.item("McpToolCall", id="6", server="db", tool="migrate", status="failed")
    rollout.event("patch_apply_end", call_id="7", changes={"/x/f.py": changes["/x/c.py"]}, status="completed")
    actions = read(rollout.records).actions
    assert [(a.tool, a.command or a.path, a.old, a.new, a.outcome) for a in actions] == [
        ("Bash", "npm test", None, None, "failed"),
        ("Edit", "/x/a.py", "old", "new", "ok"),
        ("Write", "/x/c.py", None, "made", "ok"),
        ("Edit", "/x/d.py", None, None, "ok"),
        ("Edit", "/x/e.py", None, None, "ok"),
        ("UserShell", "ls", None, None, "ok"),
        ("Bash", "npm start", None, None, "unknown"),
        ("Bash", "rm a", None, None, "rejected"),
        ("mcp__db__migrate", None, None, None, "failed"),
        ("Write", "/x/f.py", None, "made", "ok"),
    ]
    assert (actions[0].cwd, actions[0].at, actions[0].error) == ("/x/my shop", START + 1, "TypeError: no cart")


def test_a_direct_call_and_its_item_are_one_action(read):
    rollout = Codex().shell("a", "cd web && apply_patch <<EOF\nEOF")
    rollout.item("FileChange", id="a", changes={"/x/a.py": {"type": "delete"}}, status="completed")
    rollout.output("a", "Exit code: 0\nOutput:\nSuccess.")
    rollout.shell("b", "pytest").output("b", "Process running with session ID 7\nOutput:\n")
    rollout.ran("b", "pytest", 2, process_id="7")  # it was never polled
    rollout.shell("c", "yarn").output("c", "Command blocked by PreToolUse hook: Never use yarn.")
    assert [action.outcome for action in read(rollout.records).actions] == ["ok", "failed", "denied"]


def test_unknown_records_and_items_are_counted(read):
    rollout = Codex().add("world_state").add("hologram").item("Reasoning").item("Teleport").user("hello")
    assert read(rollout.records).report.unknown_records == {"codex hologram": 1, "codex Teleport": 1}


def test_the_expansion_of_init_is_not_the_persons(read):
    rollout = Codex().user("Generate a file named AGENTS.md that serves as a guide. Keep it short.").user("thanks")
    assert [message.role for message in read(rollout.records).messages] == ["system", "user"]
