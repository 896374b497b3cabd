"""Whatever a file holds, a reader gives well-formed entries or counts the record as broken."""

import copy
import json
import tempfile
from dataclasses import asdict
from pathlib import Path

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.kit import START, Codex, Sent, busy_claude, busy_codex, row, write
from ingest.samples import CHATGPT, CLAUDE_AI, GEMINI_HEADER, GEMINI_MESSAGES

from soulgraph.agents.common import pastes

PROPERTY = settings(max_examples=50, derandomize=True, deadline=None, database=None)
JUNK = [
    None,
    True,
    -1,
    1e300,
    10**30,
    "",
    " ",
    "\0",
    "\ud83d",
    "x" * 5000,
    "/",
    [],
    [None],
    [[]],
    [{}],
    {},
    {"type": []},
]
FILES = {
    "claude-code": busy_claude().records,
    "codex": busy_codex().records,
    "codex-fork": Codex(forked_from_id="0", source={"subagent": "review"}).user("a").shell("b", ["ls"]).records,
    "history": [{"display": "a [Pasted text #1]", "timestamp": START, "project": "/a", "pastedContents": {"1": {}}}]
    * 2,
    "messages": [row("1", "one", speaker="Kim"), row("2", "two")],
    "gemini": [GEMINI_HEADER, *GEMINI_MESSAGES],
    "chatgpt": [CHATGPT],
    "claude.ai": [CLAUDE_AI],
    "claude-soul": [
        {"session_id": "s", "timestamp": START, "corrections": [{"user_msg": "no"}]},
        {"id": 1, "lesson": "a"},
    ],
}


def slots(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from slots(value[key])


def assert_well_formed(sent):
    for entry in [*sent.messages, *sent.actions]:
        orjson.dumps(asdict(entry))
        assert isinstance(entry.key, str) and isinstance(entry.at, float) and entry.at >= 0
    for message in sent.messages:
        assert message.text.strip()
        assert all(0 <= start < end <= len(message.text) for start, end in message.pasted)
    orjson.dumps(sent.report.to_json())


@pytest.mark.parametrize("name", FILES)
@PROPERTY
@given(chance=st.randoms(use_true_random=True))
def test_any_value_in_any_field(name, chance):
    records = json.loads(json.dumps(FILES[name]))
    places = [slot for record in records for slot in slots(record)]
    for holder, key in chance.sample(places, chance.randint(1, 1 + len(places) // 8)):
        holder[key] = copy.deepcopy(chance.choice(JUNK))
    with tempfile.TemporaryDirectory() as folder:
        assert_well_formed(Sent(Path(folder)).collect(write(Path(folder, "s.jsonl"), records)))


@PROPERTY
@given(chance=st.randoms(use_true_random=True), name=st.sampled_from(sorted(FILES)), as_array=st.booleans())
def test_any_damage_to_the_bytes(chance, name, as_array):
    with tempfile.TemporaryDirectory() as folder:
        path = write(Path(folder, "s.jsonl"), [FILES[name]] if as_array else FILES[name])
        data = bytearray(path.read_bytes())
        for _ in range(3):
            at = chance.randrange(len(data))
            data[at : at + chance.randrange(4)] = chance.randbytes(chance.randrange(4))
        path.write_bytes(data)
        assert_well_formed(Sent(Path(folder)).collect(path))


@PROPERTY
@given(
    st.lists(st.sampled_from(["```", "```py", "> a", "$ ls", "", "  x;", "## A", "High: b", "w " * 700]) | st.text())
)
def test_finding_pastes_changes_no_text(lines):
    text, spans = pastes.split("\n".join(lines))
    assert text == "\n".join(lines)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(set(edges)) and all(0 <= edge <= len(text) for edge in edges)
