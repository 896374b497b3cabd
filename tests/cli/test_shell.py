"""What all commands share: help, suggestions, completion, `--here` and times in words."""

import json
import subprocess
from datetime import date, timedelta
from pathlib import Path

import click
import pytest
from ingest.kit import Claude, write
from support.product import COMMAND
from support.shop import git

from soulgraph.cli.main import JOBS, cli
from soulgraph.core.days import instant
from soulgraph.core.time_words import days_named

WEDNESDAY = date(2026, 3, 4)


@pytest.mark.parametrize(
    ("words", "first", "days"),
    [
        ("Yesterday", "2026-03-03", 1),
        ("last  week", "2026-02-23", 7),
        ("last month", "2026-02-01", 28),
        ("next year", "2027-01-01", 365),
        ("3 days ago", "2026-03-01", 1),
        ("in 2 weeks", "2026-03-18", 1),
        ("a month ago", "2026-02-04", 1),
        ("wednesday", "2026-02-25", 1),
        ("next monday", "2026-03-09", 1),
    ],
)
def test_words_name_whole_days(words, first, days):
    start, end = days_named(words, WEDNESDAY)
    assert (str(start), (end - start).days) == (first, days)


@pytest.mark.parametrize("words", ["", "soon", "3 days", "in 3 days ago", "2026-03-01"])
def test_other_words_name_none(words):
    assert days_named(words, WEDNESDAY) is None


def test_help_gives_every_command_a_job_and_a_whole_sentence(product):
    context = click.Context(cli)
    names = cli.list_commands(context)
    assert sorted(name for job in JOBS.values() for name in job) == sorted(names)
    shown = " ".join(product.run("--help").stdout.split())
    for name in names:
        sentence = cli.get_command(context, name).get_short_help_str(200)
        assert f"{name} {sentence}" in shown and sentence.endswith(".") and not sentence.endswith("...")


def completed(line, cwd):
    """What bash offers at the end of this line."""
    script = f"""
        eval "$(soulgraph completion bash)"
        COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _soulgraph_completion soulgraph; echo "${{COMPREPLY[@]}}"
    """
    path = f"PATH={Path(COMMAND).parent}:$PATH"
    return subprocess.run(["bash", "-c", path + script], cwd=cwd, capture_output=True, text=True).stdout.split()


def test_folders_times_typos_and_completion(product, scratch):
    def here(*args):
        done = subprocess.run([COMMAND, *args, "--json"], cwd=shop / "src", capture_output=True, text=True, check=True)
        return json.loads(done.stdout)

    shop, bank = scratch / "shop", scratch / "bank"
    for folder, days_ago in ((shop, 1), (bank, 20)):
        (folder / "src").mkdir(parents=True)
        git(folder, "init")
        at = instant(date.today() - timedelta(days=days_ago)) + 43200
        turns = Claude(folder.name, str(folder), at).user(f"add a date picker to the {folder.name}").reply("Added it.")
        write(scratch / "history" / f"{folder.name}.jsonl", turns.records)
    assert completed("soulgraph princ", shop) == ["principles"]
    assert completed("soulgraph search --project s", shop) == [] and not product.home.root.exists()
    product.run("import", scratch / "history")
    rule = product.ask("principles", "add", "Write prices in cents.", "--project", "shop")["id"]

    assert {one["project"] for one in here("episodes")} == {"shop", "bank"}
    assert {one["project"] for one in here("episodes", "--here")} == {"shop"}
    assert "in cents" in here("soul", "context") and "in cents" not in here("soul", "context", "--everywhere")
    assert "date picker to the shop" in here("soul", "handoff")["text"]
    assert "knows no project" in product.run("episodes", "--here", check=False).stderr

    for words, projects in (("yesterday", {"shop", "bank"}), ("3 days ago", {"bank"})):
        assert {one["project"] for one in here("search", "date picker", "--as-of", words)["results"]} == projects
    assert len(here("soul", "journal", "--day", "yesterday")) == 1
    assert "last week" in product.run("search", "x", "--as-of", "whenever", check=False).stderr

    assert "'search'" in product.run("serch", check=False).stderr
    assert "Did you mean 'shop'?" in product.run("episodes", "--project", "shpo", check=False).stderr
    assert completed("soulgraph search --project s", shop) == ["shop"]
    assert completed(f"soulgraph principles approve {rule[:2]}", shop) == [rule[:8]]
    product.run("projects", "isolate", "bank")
    assert "bank" not in product.run("episodes", "--project", "bnak", check=False).stderr
