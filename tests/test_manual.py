"""The manual's examples run, and what it lists is what exists."""

import re
import shlex
import subprocess
import sys

import click
import pytest
from support.manual import PAGES, ROOT, commands, regenerated

from soulgraph.config.settings import load_settings
from soulgraph.core.paths import Home


def blocks(language):
    found = [
        (page, block) for page in PAGES for block in re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.S)
    ]
    return pytest.mark.parametrize("example", [block for _, block in found], ids=[page.name for page, _ in found])


@blocks("python")
def test_python_examples_run(example, product):
    done = subprocess.run([sys.executable, "-c", example], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@blocks("toml")
def test_example_settings_load(example):
    Home().create()
    defaults = load_settings(Home())
    Home().config.write_text(example)
    assert load_settings(Home()).model_fields_set > defaults.model_fields_set


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_pages_are_current_and_name_real_commands_and_files(page):
    text = page.read_text()
    assert regenerated(text) == text, "run `uv run tests/support/manual.py`"
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    known = dict(commands())
    shell = "".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.S))
    for line in re.findall(r"`soulgraph ([^`]+)`", text) + re.findall(r"^(?:\$ )?soulgraph (.+)", shell, re.M):
        words = shlex.split(line, comments=True)
        named = [command for path, command in known.items() if path[: len(words)] == tuple(words[: len(path)])]
        options = [one for command in named for one in command.params if isinstance(one, click.Option)]
        flags = {"--help", *(flag for option in options for flag in option.opts + option.secondary_opts)}
        assert named or words[0].startswith("-"), line
        assert {word.partition("=")[0] for word in words[1:] if word.startswith("--")} <= flags, line


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
