"""Clients other than Claude Code: Codex is set up on request, and the rest get a snippet."""

import json

import click

from soulgraph.core.paths import codex_dir
from soulgraph.install import claude_code, codex
from soulgraph.install.context import Setup

OPTIONS = [click.Option(["--codex/--no-codex"], default=None, help="Also set up Codex: its hooks and MCP server.")]


def configure(setup: Setup) -> None:
    wanted = setup.options.get("codex")
    if wanted is None and codex_dir().is_dir():
        question = f"Set up Codex too (hooks and the MCP server, in {codex_dir()})?"
        wanted = codex.is_registered() or setup.interactive and setup.offer(question, default=True)
    if wanted and (changed := codex.register(setup.home)):
        setup.say(
            f"Set up Codex in {' and '.join(map(str, changed))}. It runs the hooks once you trust them in /hooks."
        )


def summarize(setup: Setup) -> None:
    if codex_dir().is_dir() and setup.options.get("codex") is None and not codex.is_registered():
        setup.say("\n`soulgraph init --codex` gives Codex the same memory.")
    snippet = {"mcpServers": {claude_code.SERVER: claude_code.server_entry(setup.home)}}
    setup.say(f"\nFor any other MCP client:\n  {json.dumps(snippet)}")


def remove(setup: Setup) -> None:
    for path in codex.unregister():
        setup.say(f"Took soulgraph out of {path}.")
