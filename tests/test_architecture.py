"""Imports point one way, Cypher stays in one package, and the per-prompt path stays light."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import soulgraph
from soulgraph.hooks import events

SOURCE = Path(soulgraph.__file__).parent
WAYS_IN = {"__main__", "api", "cli", "daemon", "demo", "hooks", "http_server", "install", "mcp_server", "web"}
LAYERS = [
    {"__init__", "config"},
    {"core", "text"},
    {"graph"},
    {"index"},
    {"store"},
    {"backend"},
    {"ingest"},
    {"reflection"},
    {"recall"},
    {"guards", "compat"},
    {"profile"},
    WAYS_IN,
]
LEVEL = {name: level for level, names in enumerate(LAYERS) for name in names}
HEAVY = {"graphiti_core", "mcp", "numpy", "onnxruntime", "openai", "tantivy"}


def modules():
    for path in SOURCE.rglob("*.py"):
        yield path.relative_to(SOURCE).parts[0].removesuffix(".py"), path, ast.parse(path.read_text())


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_point_one_way():
    upward = [
        f"{path.relative_to(SOURCE)} imports {name}"
        for package, path, tree in modules()
        for name in imported(tree)
        if name.startswith("soulgraph.") and LEVEL.get(name.split(".")[1], 0) > LEVEL[package]
    ]
    assert upward == []


def test_cypher_lives_in_the_graph_package():
    cypher = re.compile(r"\b(MATCH|MERGE) (\w+ ?= ?)?\(|\bUNWIND \$")
    found = {package for package, path, _ in modules() if cypher.search(path.read_text())}
    assert found == {"graph"}


def loaded_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], input=b"{}", capture_output=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.decode().splitlines()}


def test_a_hook_that_finds_its_daemon_imports_only_built_in_modules(product):
    product.call("status")
    extra = loaded_by("-S", "-I", events.CLIENT, "UserPromptSubmit") - loaded_by("-S", "-I", "-c", "pass")
    assert extra <= {"_socket", "posix"}


@pytest.mark.parametrize("command", ["search", "status", "principles", "stop"])
def test_everyday_commands_load_no_heavy_library(command):
    loaded = loaded_by("-m", "soulgraph", command, "--help")
    assert "click" in loaded and not loaded & HEAVY
