"""What any released format stored opens whole, from its database folder and from its export."""

import gzip
import json
import shutil

import pytest
from support.fixture_memory import FORMATS, observed

from soulgraph.core.paths import Home
from soulgraph.graph.connection import FORMAT


@pytest.mark.parametrize("source", ["database", "export"])
@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_stored_memory_opens_whole(open_app, scratch, number, source):
    folder = FORMATS / str(number)
    if source == "database":
        shutil.copytree(folder / "db", Home().database)
    app = open_app()
    if source == "export":
        (scratch / "export").write_bytes(gzip.decompress((folder / "export.jsonl.gz").read_bytes()))
        assert app.send("import", paths=[scratch / "export"])["errors"] == []
    expected = json.loads((folder / "observed.json").read_text())
    assert all(expected.values()) and observed(app.ask) == expected
    app.send("reflect")
    assert observed(app.ask) == expected
    assert "Fridays" in app.ask("search", query="when can we deploy to staging?")["results"][0]["text"]
