"""`soulgraph check`, typed in real repositories."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from support.product import COMMAND
from support.shop import git

from soulgraph.core.events import Edit
from soulgraph.guards.judge import Guard, breach
from soulgraph.guards.parsed_call import ParsedCall, Workspace
from soulgraph.teams import FOLDER, block, rule_folder

RULES = {
    "generated": "guard:\n  path: generated/\n  except: generated/README.md",
    "log": "guard:\n  text: '\\bconsole\\.log\\('\n  files: '*.js'\n  code_only: true",
    "todo": "guard:\n  text: 'TODO$'",
    "web": "directory: web\nguard:\n  path: /dist/",
    "ask": "guard:\n  path: '*.sql'\n  ask: true",
    "lock": "check: false\nguard:\n  path: '*.lock'",
    "npm": "guard:\n  command: npm install",
}


class Repository:
    def __init__(self, root):
        self.root = root
        root.mkdir()
        git(root, "init", "-b", "main")
        self.stage({f"{FOLDER}/{name}.md": f"---\n{front}\n---\n{name}\n" for name, front in RULES.items()})

    def stage(self, files):
        for name, content in files.items():
            (path := self.root / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink() if content is None else path.write_bytes(content.encode())
        git(self.root, "add", "-A")

    def commit(self, files):
        self.stage(files)
        git(self.root, "commit", "-m", "change")

    def output(self, *words):
        return subprocess.run(words, cwd=self.root, capture_output=True).stdout

    def check(self, *args, stdin=b"", folder=""):
        done = subprocess.run([COMMAND, "check", *args], input=stdin, cwd=self.root / folder, capture_output=True)
        self.errors = done.stderr.decode()
        return done.returncode, done.stdout.decode().splitlines()


@pytest.fixture
def shop(scratch):
    return Repository(scratch / "shop")


def test_before_the_first_commit_from_a_sub_folder_and_with_no_home(shop, scratch):
    shop.stage({"AGENTS.md": f"{block.BEGIN}\n- No TODO\n{block.END}\n", f"{FOLDER}/more.md": "Write no TODO\n"})
    assert shop.check() == (0, [])
    shop.stage({"src/a.js": "// console.log(1)\nconsole.log(2)\n", "a.lock": "x", "dist/a": "x"})
    (shop.root / "src/a.js").write_text("mended, but not staged")
    assert shop.check(folder="src") == (1, ["src/a.js:2: log"])
    assert json.loads(shop.check("--json")[1][0])["breaches"] == [
        {"file": "src/a.js", "line": 2, "rule": "log", "source": f"{FOLDER}/log.md", "ask": False}
    ]
    assert os.listdir(scratch) == ["shop"]


def test_every_kind_of_change_in_every_form_of_diff(shop):
    long, odd = "".join(f"line {n}\n" for n in range(30)), 'é "q"\tx.js'
    old = {
        "generated/gone": "a\n",
        "generated/out": long,
        "in": long.upper(),
        "generated/run": "x",
        "generated/e": "1\n2\n",
    }
    shop.commit(old | {"old.js": long + "console.log(0)\n", "c.txt": "-- a\r\nb\r\n", "tail.txt": "a"})
    git(shop.root, "switch", "-c", "work")
    (shop.root / "generated/run").chmod(0o755)
    shop.stage(
        {"generated/gone": None, "generated/out": None, "out": long, "in": None, "generated/in b": long.upper()}
        | {"generated/a.png": "\0TODO\n", "generated/empty": "", "generated/README.md": "ok", "generated/e": "1\n3\n"}
        | {"old.js": None, "new name.js": "console.log(1)\n" + long + "console.log(0)\n", odd: "\nconsole.log(1)"}
        | {"c.txt": "++ b\r\nb\r\nTODO\r\n", "tail.txt": "a\nTODO", "web/dist/a": "x\n"}
    )
    wanted = [
        "c.txt:3: todo",
        *(f"generated/{name}: generated" for name in ("a.png:1", "e:2", "empty:1", "gone:1", "in b:1", "out:1")),
        "new name.js:1: log",
        "tail.txt:2: todo",
        "web/dist/a:1: web",
        f"{odd}:2: log",
    ]
    for options in ([], ["-U0"], ["--no-prefix"], ["--binary"]):
        assert shop.check("--diff", "-", stdin=shop.output("git", "diff", "--cached", *options)) == (1, wanted)
    for setting in ("diff.noprefix", "diff.relative", "color.ui"):
        git(shop.root, "config", setting, "always" if setting == "color.ui" else "true")
    assert shop.check(folder="web") == (1, wanted)

    shop.commit({})
    git(shop.root, "switch", "main")
    shop.commit({"generated/later": "not part of the branch"})
    git(shop.root, "switch", "work")
    assert shop.check() == (0, [])
    assert shop.check("--base", "main") == (1, wanted)
    assert shop.check("--diff=-", stdin=shop.output("git", "format-patch", "-1", "--stdout")) == (1, wanted)


def test_a_plain_diff_in_a_copy_without_git(shop):
    shutil.rmtree(shop.root / ".git")
    diff = b"--- a/x.txt\t2026\n+++ b/x.txt\t2026\n@@ -7 +7 @@\n-a\n+TODO\n--- y.txt\n+++ y.txt\n@@ -0,0 +1 @@\n+TODO\n"
    assert shop.check("--diff", "-", stdin=diff) == (1, ["x.txt:7: todo", "y.txt:1: todo"])
    assert shop.check() == (2, []) and "not in a git repository" in shop.errors


def test_the_verdicts_are_those_of_the_live_guard(shop):
    gap = "x\n" * 20
    edits = {
        "added.js": ("a\n", "a\nconsole.log(1)\n"),
        "kept.js": ("console.log(1)\n", "b\nconsole.log(2)\n"),
        "moved.js": (f"console.log(1)\n{gap}", f"{gap}console.log(1)\n"),
        "comment.js": (f"/*\n{gap}{gap}*/\n", f"/*\n{gap}console.log(1)\n{gap}*/\n"),
        "uncommented.js": (f"/*\n{gap}console.log(1)\n", f"{gap}console.log(1)\n"),
        "string.js": ("", "x = 'console.log(1)'\n"),
        "other.py": ("", "console.log(1)\n"),
        "web/dist/a": ("a", "b"),
        "web/src/dist/a": ("a", "b"),
    }
    shop.commit({name: old for name, (old, _) in edits.items()})
    shop.stage({name: new for name, (_, new) in edits.items()})
    guards = [
        Guard("", one.text, one.guard, "shop", one.directory) for one in rule_folder.read(shop.root).rules.values()
    ]
    calls = {
        name: ParsedCall(Workspace(["/r"]), edits=[Edit(f"/r/{name}", new, old)]) for name, (old, new) in edits.items()
    }
    live = {name for name, call in calls.items() if any(breach(guard, call) for guard in guards)}
    assert {line.partition(":")[0] for line in shop.check()[1]} == live == {"added.js", "uncommented.js", "web/dist/a"}


def test_warnings_broken_files_and_bad_input(shop):
    shop.commit({})
    shop.stage({"a.sql": "x"})
    assert shop.check() == (0, ["a.sql:1: ask (warning)"])
    whole = shop.output("git", "diff", "--cached")
    for args, stdin, cause in [
        (["--base", "missing"], b"", "fetch the history"),
        (["--base=--output=x"], b"", "could not make the diff"),
        (["--diff", "missing"], b"", "cannot be read"),
        (["--diff", "-"], b"some words", "not a unified diff"),
        (["--diff", "-"], whole.partition(b"+x")[0], "cut short"),
        (["--unknown"], b"", "No such option"),
    ]:
        assert shop.check(*args, stdin=stdin) == (2, []) and cause in shop.errors
    shop.stage({"generated/a": "x", f"{FOLDER}/bad.md": "---\nguard:\n  text: '('\n---\nRule"})
    assert shop.check() == (2, ["a.sql:1: ask (warning)", "generated/a:1: generated"])
    assert shop.errors.startswith(f"{FOLDER}/bad.md:3: ")


def test_as_a_git_hook_it_sees_what_is_being_committed(shop):
    shop.commit({"a.js": "a\n"})
    (hook := shop.root / ".git/hooks/pre-commit").write_text(f"#!/bin/sh\nexec {COMMAND} check\n")
    hook.chmod(0o755)
    (shop.root / "a.js").write_text("console.log(1)\n")
    with pytest.raises(subprocess.CalledProcessError) as stopped:
        git(shop.root, "commit", "-am", "log")
    assert b"a.js:1: log" in stopped.value.stderr
    shop.commit({"a.js": "b\n"})


def test_it_imports_nothing_heavy(shop):
    shop.stage({"a.js": "console.log(1)"})
    command = [sys.executable, "-X", "importtime", "-m", "soulgraph", "check"]
    done = subprocess.run(command, cwd=shop.root, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == "a.js:1: log\n" and "yaml" in loaded
    assert not loaded & {"click", "pydantic", "tree_sitter", "markdown_it", "subprocess", "soulgraph.daemon"}
