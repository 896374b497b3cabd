"""What must not be read as a date, and the dates that look like it. test_search.py has the plain cases."""

from datetime import datetime

import pytest

from soulgraph.recall import periods

NOW = datetime(2026, 5, 13, 15).timestamp()
PASTE = "The relay copies each ref to the target. " * 10


@pytest.mark.parametrize(
    "text",
    [
        "python 3.12 may break",
        "node 12 may not work",
        "logging in may be slow",
        "may 3 workers share it?",
        "round to 2 dec places",
        "print it in oct format",
        "read it in 2048 byte chunks",
        "it times out in 2000 ms",
        "a batch size of 2000",
        "the certificate ends in 2048.",
        "see docs/2026-03-14-narrow-window.md",
        "open REVIEW-2025-07-20.md",
        "why is date.today() wrong?",
        "rename `yesterday` in the parser",
        "why this?\n```\ndate: Mon, 04 May 2026 18:38:37 GMT\n```",
        "why this?\n2026-05-04 18:38:37 WARN retrying",
        f"Review this post. {PASTE} We are announcing it today. {PASTE}",
        "目前天氣的元件",
        "加上週期檢查",
    ],
)
def test_no_date(text):
    assert periods.find(text, NOW, NOW) is None


@pytest.mark.parametrize(
    ("text", "start"),
    [
        ("what broke on 12 may?", "2026-05-12"),
        ("the 12 May release", "2026-05-12"),
        ("the may 3rd outage", "2026-05-03"),
        ("in may we moved the queue", "2026-05-01"),
        ("in mid-March", "2026-03-01"),
        ("python 3.12 may break, as we saw in April", "2026-04-01"),
        ("we chose 2048 byte chunks in 2025", "2025-01-01"),
        ("at the end of 2024", "2024-01-01"),
        ("on December 1,2023", "2023-12-01"),
        ("2026-03-14 deploy", "2026-03-14"),
        ("2026-03-14的問題", "2026-03-14"),
        ("yesterday's deploy", "2026-05-12"),
        (f"Look at this. {PASTE} Is it what we saw yesterday?", "2026-05-12"),
    ],
)
def test_a_date(text, start):
    assert periods.find(text, NOW, NOW).start == datetime.fromisoformat(start).timestamp()
