"""Imports point one way, Cypher stays in one package, and the per-prompt path stays light."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

import soulgraph
from soulgraph.agents.common import hook_settings
from soulgraph.daemon.ops import OPS
from soulgraph.store.cached import Cached

SOURCE = Path(soulgraph.__file__).parent
ROOT = Path(__file__).parents[1]
HEAVY = {"graphiti_core", "mcp", "numpy", "onnxruntime", "openai", "Stemmer"}


def test_imports_keep_to_the_contracts_in_pyproject():
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_cypher_lives_in_the_graph_package():
    cypher = re.compile(r"\b(MATCH|MERGE) (\w+ ?= ?)?\(|\bUNWIND \$")
    found = {path.relative_to(SOURCE).parts[0] for path in SOURCE.rglob("*.py") if cypher.search(path.read_text())}
    assert found == {"graph"}


def test_clients_can_name_every_op():
    tree = ast.parse((SOURCE / "protocol" / "ops.py").read_text())
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and "daemon.ops" in node.module)
    assert {alias.name.removesuffix("_") for node in imports for alias in node.names} == set(OPS)


def test_the_architecture_page_lists_every_cache_and_names_real_files():
    page = (ROOT / "docs" / "architecture.md").read_text()
    table = page.partition("| Purpose | Classes |")[2].partition("\n\n")[0]
    caches = {one.__name__ for one in Cached.__subclasses__() if one.__module__.startswith("soulgraph.")}
    assert set(re.findall(r"`(\w+)`", table)) == caches
    for name in re.findall(r"(?<![\w/.])(\w+/[\w/]+\.py)", page + (ROOT / "CONTRIBUTING.md").read_text()):
        assert (SOURCE / name).exists() or (ROOT / name).exists(), name


def loaded_by(*arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", *arguments], input=b"{}", capture_output=True)
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.decode().splitlines()}


def test_a_hook_that_finds_its_daemon_imports_only_built_in_modules(product):
    product.call("status")
    extra = loaded_by("-S", "-I", hook_settings.CLIENT, "UserPromptSubmit") - loaded_by("-S", "-I", "-c", "pass")
    assert extra <= {"_socket", "posix", "relay"}


@pytest.mark.parametrize("command", ["search", "status", "principles", "stop"])
def test_everyday_commands_load_no_heavy_library(command):
    loaded = loaded_by("-m", "soulgraph", command, "--help")
    assert "click" in loaded and not loaded & HEAVY


def test_the_daemon_starts_without_the_large_libraries_that_few_need():
    loaded = loaded_by("-c", "import soulgraph.daemon.app, soulgraph.daemon.server, soulgraph.llm.claude_cli")
    assert "numpy" in loaded
    assert not loaded & {"graphiti_core", "neo4j", "httpx", "mcp", "huggingface_hub"}


def test_agents_load_without_any_library():
    code = f"import sys; sys.path.append({str(SOURCE.parent)!r}); from soulgraph import agents; agents.all_agents()"
    done = subprocess.run([sys.executable, "-S", "-I", "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
