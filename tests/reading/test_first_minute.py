"""`init` at a terminal: the offer to read, and the closing list of rules."""

import os
import pty
import subprocess

import pytest
from support.claude import tool
from support.history import write_transcript
from support.product import COMMAND
from support.reader import add

from soulgraph.config.settings import save_settings

SAID = ("PRs go up as drafts ok", "OK.", "and the colours come from the theme file", "Understood.")
RULES = [
    add("Open pull requests as drafts.", {"message": "m1", "quote": "PRs go up as drafts"}),
    add("Take colours from the theme file.", {"message": "m3", "quote": "colours come from the theme"}),
]


@pytest.fixture
def init(product, claude, scratch):
    """Runs `init` for someone with Claude Code and no back end, who says yes twice and then types these lines."""
    write_transcript(scratch / "shop", "a", *SAID)
    product.home.create()
    save_settings(product.home, claude.settings | {"model.backend": "none"})
    claude.replies = [tool("StructuredOutput", operations=RULES)]

    def run(*typed):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, "\n".join(["y", "y", *typed, "\x04"]).encode())  # one question more meets the end of input
        output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        command = [COMMAND, "init", "--skip-identity"]
        done = subprocess.run(command, stdin=terminal, env=claude.env, cwd=scratch, timeout=180, **output)
        os.close(keyboard), os.close(terminal)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


def test_a_yes_reads_through_the_persons_own_client_and_ends_on_rules_to_keep_or_drop(init, product, claude):
    shown = init("y", "7", "1")
    assert shown.index("2 prompts: about 1 call") < shown.index("What is sent") < shown.index("Send that to Sonnet")
    assert "“PRs go up as drafts”" in shown and "numbers from 1 to 2" in shown and "Kept 1, dropped 1." in shown
    assert sorted(one["status"] for one in product.ask("principles")) == ["rejected", "rule"]
    assert "sonnet" in claude.requests[0]["model"] and product.ask("model")["background"] is False


def test_the_default_answer_sends_nothing(init, product, claude):
    assert "Nothing was sent" in init("")
    assert claude.requests == [] and product.ask("model")["backend"] == "none"
