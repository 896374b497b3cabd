"""The commands that save, show, edit, mute and undo, and `review` in a real terminal."""

import json
import os
import pty
import select
import subprocess
import termios

import pytest
from support.history import session, write_messages
from support.marked_memory import repository
from support.product import COMMAND, eventually

from soulgraph.guards.approvals import is_mentioned_in

HINT = "`soulgraph undo` takes it back."


def test_remember_edit_mute_show_and_undo(app, memory, run, scratch, monkeypatch):
    monkeypatch.chdir(repository(scratch, "api"))
    printed = run("remember", "Staging", "needs the VPN")
    assert "for api" in printed and "principles add" in printed and HINT in printed
    short = printed.split()[1]
    assert json.loads(run("remember", "--everywhere", "--json", typed="two\nlines\x1b[2J\n"))["project"] is None
    assert json.loads(run("remember", "-", "--project", "blog", "--json", typed="Posts are MDX"))["project"] == "blog"
    assert "No project is called" in run("remember", "x", "--project", "blgo", fails=True)
    assert "Say what to remember" in run("remember", typed=" \n", fails=True)

    assert HINT in run("edit", short, "--text", "Staging needs Tailscale")
    assert "empty" in run("edit", short, "--text", " ", fails=True)
    assert "--text" in run("edit", short, fails=True)
    assert "Only a rule" in run("edit", short, "--until", "tomorrow", fails=True)
    assert "soulgraph remember" in run("edit", memory["facts/0"], fails=True)
    assert run("mute", short) == f"Muted: Staging needs Tailscale\n{HINT}\n"
    assert "Tailscale" in run("mute") and "Nothing is muted" in run("mute", "--project", "shop")
    shown = run("show", short)
    assert "Staging needs Tailscale" in shown and "Muted" in shown and "it said: Staging needs the VPN" in shown
    assert "Unmuted" in run("mute", short, "--off")

    listed = run("undo", "--list")
    assert len(listed.splitlines()) == 6 and "\x1b" not in listed
    assert "later step" in run("undo", listed.splitlines()[-1][:8], fails=True)
    assert run("undo") == 'Took back: Unmarked "Staging needs Tailscale".\n'
    assert json.loads(run("undo", "--json"))["text"].startswith("Muted")
    assert all(is_mentioned_in(f"soulgraph {name} x") for name in ("remember", "edit", "mute", "undo"))


def test_show_gives_any_kind_whole_with_its_state_and_turns(app, memory, run):
    app.store.add(session("long", "paste this", "word " * 5000 + "the end", day=5))
    assert "the end" in run("show", app.ask("episodes", limit=1)[0]["id"][:10])
    shown = run("show", memory["old"][:8])
    assert f"Replaced by {memory['new'][:10]}" in shown and "let's use MySQL" in shown and "OK." in shown
    assert "Replaced by" in run("why", memory["old"])
    assert "no, never run terraform" in run("show", memory["principle"][:4])
    turns = json.loads(run("show", memory["facts/2"], "--turns", "1", "--json"))["turns"]
    assert [one["source_id"] for one in turns] == ["facts/1", "facts/2", "facts/3"]
    assert "No memory has" in run("show", "nonsense", fails=True)


def test_rules_and_decisions_by_command(app, memory, run):
    rule = json.loads(run("principles", "add", "Never run git push --force", "--until", "2040-05-06", "--json"))["id"]
    assert "until 2040-05-06" in run("principles", "approve", rule, "--guard")
    assert "until" not in run("principles", "edit", rule, "--no-end")
    refused = run("edit", rule, "--text", "Never run git rebase", fails=True)
    assert "guard off" in refused and "--yes" in refused
    assert "guard off" in run("edit", rule, "--text", "Never run git rebase", "--yes")

    assert "belongs to shop" in run("decisions", "--confirm", memory["new"], "--project", "blog", fails=True)
    assert app.ask("decisions")[0]["status"] == "inferred"
    assert HINT in run("decisions", "--confirm", memory["new"], "--project", "shop")


class Terminal:
    """A command that runs in a real pseudo-terminal."""

    def __init__(self, *args, **environment):
        self._ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (30, 100))
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = subprocess.Popen(
            [COMMAND, *args], **streams, env=os.environ | environment, start_new_session=True
        )
        self._theirs = theirs

    def until(self, wanted):
        """Return what is printed from now on, up to these words at least."""
        printed = b""
        while wanted.encode() not in printed:
            assert select.select([self._ours], [], [], 90)[0], printed.decode()
            printed += os.read(self._ours, 65536)
        return printed.decode()

    def press(self, key, wanted="q quit"):
        eventually(lambda: not termios.tcgetattr(self._theirs)[3] & termios.ICANON)  # it waits for a single key
        return self.type(key, wanted)

    def type(self, text, wanted="q quit"):
        os.write(self._ours, text.encode())
        return self.until(wanted)

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)
        os.close(self._theirs)


@pytest.fixture
def terminal():
    opened = []
    yield lambda *args, **environment: opened.append(Terminal(*args, **environment)) or opened[-1]
    for one in opened:
        one.close()


def test_review_takes_single_keys_in_a_terminal_and_edit_opens_the_editor(product, scratch, terminal):
    rules = [
        "sort the imports",
        "write docstrings",
        "prefer dataclasses",
        "squash commits",
        "wrap lines",
        "pin versions",
    ]
    said = [session(f"s{day}", f"From now on always {rule}", day=day) for day, rule in enumerate(rules)]
    said += [session(f"npm{day}", "From now on never use npm, use pnpm", day=day) for day in (7, 8)]
    product.call("import", paths=[str(write_messages(scratch / "said.jsonl", sum(said, [])))])
    product.call("reflect")
    ids = [one["id"] for one in product.call("proposals")]

    def states():
        found = {one["id"]: one for one in product.call("principles")}
        return [found[key]["status"] for key in ids]

    review = terminal("review")
    first = review.until("q quit")
    assert "2 weaker proposals" in first and first.count("From now on") == 5
    assert "npm" in review.press("k", "Accept its guard?")
    assert "kept, guarded" in review.press("y")
    assert "dropped" in review.press("d")
    assert "Took back: Rejected" in review.press("u")
    review.press("\x1b[B")
    review.press("e", "these words")
    assert "Keep functions short" in review.type("Keep functions short\n")
    review.press("t", "until")
    assert "kept until 2040-05-06" in review.type("2040-05-06\n")
    review.press("K")
    assert states() == ["rule"] * 5 + ["mature"] * 2
    review.press("u")
    assert "weaker" not in review.press("m")
    review.press("d")
    assert "Approved 3, rejected 1; 3 proposals left." in review.press("q", "left.")
    assert review.process.wait() == 0
    assert states() == ["rule", "mature", "rule", "rule", "mature", "rejected", "mature"]
    assert [one["id"] for one in product.call("active_guards", place={"name": "shop"})] == ids[:1]

    editor = scratch / "editor"
    editor.write_text('#!/bin/sh\nsed s/short/small/ "$1" > "$1.new" && mv "$1.new" "$1"\n')
    editor.chmod(0o755)
    assert "Keep functions small" in terminal("edit", ids[2][:8], VISUAL=str(editor)).until(HINT)
