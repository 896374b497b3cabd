import json
import re
import tomllib
from pathlib import Path

from ingest.kit import Claude, Sent, row, write

DOCS = Path(__file__).parents[2] / "docs"


def example(page, language):
    return re.search(f"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)[1]


def test_the_example_of_a_messages_file(read):
    (message,) = read([json.loads(example("sources.md", "json"))]).messages
    assert (message.speaker, message.place.name, message.text) == ("Kim", "shop", "Prices are in cents.")


def test_the_example_of_excluded_projects(tmp_path):
    sent = Sent(tmp_path, **tomllib.loads(example("redaction.md", "toml"))["ingest"])
    rows = [row(name, name, project=name) for name in ("payroll", "shop")]
    assert sent.collect(write(tmp_path / "m.jsonl", rows)).texts == ["shop"]


def test_the_example_of_a_command_that_writes_a_secret_file(read):
    given, stored = example("redaction.md", "text").splitlines()
    assert [action.command for action in read(Claude().call("a", "Bash", command=given).records).actions] == [stored]
