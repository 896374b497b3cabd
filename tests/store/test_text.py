"""Text of any script passes through the database whole."""

from pathlib import Path

import pytest
from support.history import START, session

import soulgraph.graph
from soulgraph.core.messages import Action


@pytest.mark.parametrize("character", ["😀", "語", "é"])
def test_text_with_fewer_characters_than_a_cut_but_more_bytes_is_read_whole(app, character):
    lengths = (76, 126, 167, 251, 299, 301, 499, 501)
    app.store.add(
        session("s", *(character * length for length in lengths)),
        [Action(str(length), "s", START, "Bash", command=character * length) for length in lengths],
    )
    app.ask("reflect")
    for episode in app.ask("episodes", limit=0):
        assert app.ask("walk", start=episode["id"], depth=1)["nodes"][0]["text"] == episode["text"][:300]


def test_no_query_cuts_text():
    sources = "".join(path.read_text() for path in Path(soulgraph.graph.__file__).parent.glob("*.py"))
    assert [name for name in (" left(", " right(", "substring(") if name in sources] == []
