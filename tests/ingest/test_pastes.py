import pytest
from ingest.kit import own_words

from soulgraph.agents.common.pastes import split

REPORT = "\n\n".join(f"## Part {n}\n\n" + "Always validate every input at the boundary. " * 8 for n in range(3))


@pytest.mark.parametrize(
    ("prompt", "own"),
    [
        (
            'see <pasted_content id="7a">always </pasted_content id="x"> use tabs</pasted_content id="7a">why?',
            "see why?",
        ),
        ('see <pasted_content id="7a">always use tabs', "see"),
        ("why this?\n```\nnever use tabs\n```\nfix it", "why this? fix it"),
        ("is it true?\n```\ntext\n```python\ncode\n```\nalways do so\n```", "is it true?"),
        ("> always use tabs\nwho wrote that", "who wrote that"),
        ("it fails\n\n$ make\nyou must always run configure first\n\nplease look", "it fails please look"),
        (
            'again\nTraceback (most recent call last):\n  File "a.py", line 1\n    go()\nValueError: never do that',
            "again",
        ),
        (f"thoughts on this\n\n{REPORT}", "thoughts on this"),
        ("always write tests. " * 200, ""),
    ],
)
def test_pasted_text_is_not_the_persons(prompt, own):
    text, pasted = split(prompt)
    assert " ".join(own_words(text, pasted).split()) == own
    assert "<pasted_content" not in text


@pytest.mark.parametrize(
    "prompt",
    [
        "Error: handling is missing, always check for nil",
        "some rules:\n\n- never push\n  - not even tags\n  - or notes\n  - or stashes\n- use `uv`\n\nthanks",
        "I have been thinking about the cache.\n\nIt should live in Redis, since we run it already.\n\nAgreed?",
    ],
)
def test_typed_text_stays_theirs(prompt):
    assert split(prompt) == (prompt, ())
