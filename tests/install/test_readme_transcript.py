"""The transcript that opens the README is what the real client and the real commands do."""

import re
import shlex

from support.manual import ROOT
from support.product import eventually

TRANSCRIPT = re.search(r"```console\n(.*?)```", (ROOT / "README.md").read_text(), re.S)[1]
ID = re.compile(r"\b[0-9a-f]{8,16}\b")


def without_ids_and_dates(text):
    return re.sub(r"\d{4}-\d\d-\d\d", "DATE", ID.sub("ID", text))


def test_each_command_prints_what_the_readme_shows(product, claude, scratch):
    shop = scratch / "bookshop"
    shop.mkdir()
    product.run("config", "ingest.unattended", "true")  # `claude -p` stands in for the person
    product.run("init", "--yes")
    replies = iter([[], [claude.command("npm install stripe")]])

    for block in TRANSCRIPT.split("$ ")[1:]:
        line, _, shown = block.partition("\n")
        if line.startswith("claude"):
            claude.say(shown.removeprefix("> ").strip(), replies=next(replies), cwd=shop)
            (principle,) = eventually(lambda: product.call("principles"))
            continue
        printed = without_ids_and_dates(product.run(*shlex.split(ID.sub(principle["id"], line))[1:]).stdout)
        start, cut, _ = without_ids_and_dates(shown).partition("...\n")
        assert printed.startswith(start) if cut else printed == start, printed

    assert "This call was not run" in claude.sent
