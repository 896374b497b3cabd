"""Imports point one way, Cypher stays in one package, and the per-prompt path stays light."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import soulgraph
from soulgraph.agents.common import hook_settings

SOURCE = Path(soulgraph.__file__).parent
HEAVY = {"graphiti_core", "mcp", "numpy", "onnxruntime", "openai", "Stemmer"}


def test_imports_keep_to_the_contracts_in_pyproject():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_cypher_lives_in_the_graph_package():
    cypher = re.compile(r"\b(MATCH|MERGE) (\w+ ?= ?)?\(|\bUNWIND \$")
    found = {path.relative_to(SOURCE).parts[0] for path in SOURCE.rglob("*.py") if cypher.search(path.read_text())}
    assert found == {"graph"}


def loaded_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], input=b"{}", capture_output=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.decode().splitlines()}


def test_a_hook_that_finds_its_daemon_imports_only_built_in_modules(product):
    product.call("status")
    extra = loaded_by("-S", "-I", hook_settings.CLIENT, "UserPromptSubmit") - loaded_by("-S", "-I", "-c", "pass")
    assert extra <= {"_socket", "posix"}


@pytest.mark.parametrize("command", ["search", "status", "principles", "stop"])
def test_everyday_commands_load_no_heavy_library(command):
    loaded = loaded_by("-m", "soulgraph", command, "--help")
    assert "click" in loaded and not loaded & HEAVY
