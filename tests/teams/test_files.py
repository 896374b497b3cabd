"""The file of a shared rule, and the block in an instruction file."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.guard_form import compile_path_patterns, read_form
from soulgraph.guards import markdown
from soulgraph.teams import FOLDER, block, rule_folder
from soulgraph.teams.rule_format import SharedRule, parse, render

PNPM = SharedRule("Use pnpm, not npm.")
BEGIN, END = block.BEGIN.encode(), block.END.encode()


def folder_with(root, files):
    (root / FOLDER).mkdir(exist_ok=True)
    for name, content in files.items():
        (root / FOLDER / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return rule_folder.read(root)


def test_a_file_reads_back_as_written():
    guard = read_form({"text": ["a: b", "^---$", "é#'\""], "files": ["*.ts", "!no"], "code_only": True})
    rule = SharedRule("--- Keep `x: y` 日本語.", "web/no", guard, False, "12-34", "> a quote\n\n---\nMore.")
    assert parse(render(rule)) == rule


def test_files_written_by_hand(scratch):
    branch = "\ufeff\r\n---\r\ndirectory: ./web/\r\nguard:\r\n  command: git push\r\n  branch: [1.0, no]\r\n--- \r\n"
    files = {"a.md": "Keep it\nshort.", "b.md": branch + "# Title\r\nNo pushing.\r\n\r\nWhy.", "README.md": "Our rules"}
    rules, problems = folder_with(scratch, files | {"notes.txt": "x"})
    guard = read_form({"command": "git push", "branch": ["1.0", "no"]})
    assert not problems
    assert list(rules.values()) == [SharedRule("Keep it short."), SharedRule("No pushing.", "web", guard, notes="Why.")]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("---\nformat: 1\nguard:\n  text: '('\n---\nRule.", 4, "RE2"),
        ("---\nguard:\n  text: a\n  files: *.ts\n---\nRule.", 4, "single quotes"),
        ("---\nguard:\n  path: a\n  colour: red\n---\nRule.", 4, "no such field"),
        ("---\nguard:\n  path: a\n  branch: main\n---\nRule.", 4, "goes with command"),
        ("---\nguard:\n  path: a\n  path: b\n---\nRule.", 4, "once"),
        ("---\nguard:\n  path: 'a\\'\n---\nRule.", 3, ".gitignore"),
        ("---\nguard: npm\n---\nRule.", 2, "name: value"),
        ("---\nguard:\npath: a\n---\nRule.", 3, "indented"),
        ("---\nformat: 2\nnovelty: x\n---\nRule.", 2, "Upgrade"),
        ("---\ncheck: maybe\n---\nRule.", 2, "true or false"),
        ("---\ndirectory: ../up\n---\nRule.", 2, "folder of the repository"),
        ("---\nguard: &a\n  path: [*a, *a]\n---\nRule.", 2, "aliases"),
        ("---\nguard: !!python/object:os.system x\n---\nRule.", 2, "tags"),
        pytest.param("---\nguard: " + "[" * 20_000 + "\n---\nRule.", 2, "nest", id="deep"),
        ("---\nguard:\n  text: '\\pL{100}'\n---\nRule.", 3, "too slow"),
        ("---\n- a\n---\nRule.", 2, "name: value"),
        ("---\nguard:\n  path: a\nRule.", 1, "---"),
        ("guard:\n  path: a\n---\nRule.", 1, "---"),
        ("---\nformat: 1\n---\n", 3, "Write the rule"),
        pytest.param("\n" + "word " * 200, 2, "at most 500", id="long"),
        ("Rule.\n<<<<<<< HEAD\n", 2, "merge conflict"),
        ("Rule.\n\u202eevil", 2, "U+202E"),
        (b"Rule\ncaf\xe9", 2, "UTF-8"),
        pytest.param("x" * 40_000, 1, "larger", id="large"),
    ],
)
def test_a_broken_file_gets_its_line_and_the_others_load(scratch, content, line, cause):
    rules, (problem,) = folder_with(scratch, {"bad.md": content, "good.md": PNPM.text})
    assert list(rules.values()) == [PNPM]
    assert str(problem).startswith(f"{FOLDER}/bad.md:{line}: ") and cause in problem.message


def test_links_and_pipes_are_not_read(scratch):
    (scratch / "private.md").write_text("Private words.")
    (scratch / FOLDER).mkdir()
    (scratch / FOLDER / "link.md").symlink_to(scratch / "private.md")
    os.mkfifo(scratch / FOLDER / "pipe.md")
    rules, problems = rule_folder.read(scratch)
    assert not rules and len(problems) == 2
    (other := scratch / "other").mkdir()
    (other / FOLDER).symlink_to(scratch)
    assert rule_folder.read(other) == ({}, [(FOLDER, 1, "Links are not followed. Make it a folder.")])


@given(st.text("a/*!?[]^-\\#.é \0:", min_size=1, max_size=6))
def test_a_path_pattern_is_refused_or_works(pattern):
    try:
        form = read_form({"path": pattern})
    except SoulgraphError:
        return
    assert compile_path_patterns(form.path).match_file("a/b") in (True, False)


PIECES = [b"# Notes", b"\n", b"\r\n", b"\n\n", b"\xef\xbb\xbf", b"caf\xe9", b" ", b"`" + END + b"`"]


@given(st.none() | st.lists(st.sampled_from(PIECES), max_size=6).map(b"".join))
def test_adding_and_removing_the_block_leaves_every_byte(content):
    added = block.updated("AGENTS.md", content, [PNPM])
    assert added.startswith(content or b"") and PNPM.text.encode() in added
    changed = block.updated("AGENTS.md", added, [PNPM, SharedRule("Keep it short.")])
    assert block.updated("AGENTS.md", changed, [PNPM]) == added
    assert block.updated("AGENTS.md", changed, []) == content


def test_the_block_stays_where_it_was_moved_and_follows_the_line_endings():
    moved = b"\xef\xbb\xbf" + BEGIN + b"\r\nstale\r\n" + END + b"\r\nAfter"
    updated = block.updated("AGENTS.md", moved, [PNPM])
    assert updated.startswith(b"\xef\xbb\xbf" + BEGIN) and updated.endswith(END + b"\r\nAfter")
    assert b"stale" not in updated and b"\n" not in updated.replace(b"\r\n", b"")
    assert block.updated("AGENTS.md", moved, []) == b"\xef\xbb\xbfAfter"


@pytest.mark.parametrize(
    ("lines", "line"), [([BEGIN], 2), ([END], 2), ([END, BEGIN], 2), ([BEGIN, END, BEGIN, END], 4), ([BEGIN] * 2, 2)]
)
def test_damaged_markers_are_refused_with_their_line(lines, line):
    with pytest.raises(SoulgraphError, match=f"AGENTS.md:{line}: "):
        block.updated("AGENTS.md", b"\n".join([b"Text", *lines, b"Mine"]), [PNPM])


def test_a_rule_cannot_leave_the_block_or_import_a_file():
    rules = [SharedRule(f"Never write {block.END} here"), SharedRule("Always read @notes.md and `@types/node`")]
    before = b"<!-- we use soulgraph -->\n"
    written = block.updated("CLAUDE.md", before, rules)
    assert written.count(END) == 1 and b"\\@notes.md and `@types/node`" in written
    assert block.updated("CLAUDE.md", written, []) == before
    assert markdown.read(written.decode()).rules == []


@pytest.mark.parametrize(
    ("files", "wanted"),
    [
        ({}, ["AGENTS.md"]),
        ({"CLAUDE.md": "Mine"}, ["CLAUDE.md"]),
        ({".claude/CLAUDE.md": "Mine"}, [".claude/CLAUDE.md"]),
        ({"AGENTS.md": "Ours", "CLAUDE.md": "Mine"}, ["AGENTS.md", "CLAUDE.md"]),
        ({"AGENTS.md": "Ours", "CLAUDE.md": "Mine. " * 50 + "\n@AGENTS.md\n"}, ["AGENTS.md"]),
        ({"AGENTS.md": "Ours", "CLAUDE.md": "See [AGENTS.md](AGENTS.md)."}, ["AGENTS.md"]),
    ],
)
def test_which_files_get_the_block(scratch, files, wanted):
    (scratch / "shop/.claude").mkdir(parents=True)
    for name, text in files.items():
        (scratch / "shop" / name).write_text(text)
    assert block.files_for(scratch / "shop") == wanted
