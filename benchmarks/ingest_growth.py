"""Show that reading and redacting grow linearly, on ordinary input and on input made to be slow.

    python benchmarks/ingest_growth.py [--chars N]

Each case is read at one size and at ten times that, with the store left out. Linear growth gives a ratio near 10,
or less where a part of the cost is fixed; quadratic growth would give 100.
"""

import argparse
import json
import tempfile
import time
import tracemalloc
from pathlib import Path

from soulgraph.config.sections import IngestSettings
from soulgraph.core.paths import Home
from soulgraph.ingest.collector import Collector
from soulgraph.ingest.redact import redact
from soulgraph.protocol.calls import Call

PROSE = "The cart keeps prices in cents, and the tax is added at the end. "
# Each is repeated to make one prompt.
PROMPTS = {
    "prose": PROSE,
    "one word": "a",
    "secrets": "é API_KEY=a1B2c3D4e5F6 ",
    "one endless secret": "password=",
    "starts of URLs": "://a:",
    "starts of keys": "-----BEGIN PRIVATE KEY-----\n",
    "starts of tokens": "eyJ",
    "curl without a user": "curl ",
    "unclosed quotes": 'token: \\"a',
    "private tags": "<private>a</private>",
    "unclosed tags": "a <system-reminder>",
    "paste tags": '<pasted_content id="1">a</pasted_content id="1">b',
    "short paragraphs": "a\n\n",
    "spaces": "  at a:1 ",
}
NOTES = {"headings": "## A\nb\n", "blank lines": "a\n\n\n\n", "front matter": "---\nname: a\n"}


def record(n, content, kind="user"):
    fields = {"type": kind, "uuid": str(n), "sessionId": "s", "cwd": "/dev/shop", "timestamp": "2026-03-01T09:00:00Z"}
    return json.dumps(fields | {"message": {"content": content}}) + "\n"


def cases(chars):
    for name, piece in PROMPTS.items():
        yield f"prompt: {name}", "s.jsonl", record(0, "see\n" + piece * (chars // len(piece)))
    for name, piece in NOTES.items():
        yield f"note: {name}", "n.md", piece * (chars // len(piece))
    yield "transcript: many turns", "s.jsonl", "".join(record(n, PROSE) for n in range(chars // 40))
    result = [{"type": "tool_result", "tool_use_id": "a", "content": "x" * 20 * chars}]
    yield "transcript: one huge line", "s.jsonl", record(0, result)
    turns = [{"uuid": str(n), "sender": "human", "text": PROSE} for n in range(10)]
    chat = {"uuid": "c", "created_at": "2026-03-01", "chat_messages": turns}
    yield "chat export", "conversations.json", json.dumps([chat] * (chars // 400))


def discard(op, **batch):
    """Stands in for the store."""
    return "none" if op == "store_id" else {"episodes": 0, "actions": 0}


def measure(name, content):
    """CPU seconds, and the peak of Python's heap in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, name)
        path.write_text(content)
        collector = Collector(Home(folder), IngestSettings(), Call(discard))

        def seconds():
            start = time.process_time()
            assert not collector.collect([path], again=True).errors
            return time.process_time() - start

        best = min(seconds(), seconds())
        tracemalloc.start()
        seconds()
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return best, peak


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chars", type=int, default=95_000, help="the smaller size")
    chars = parser.parse_args().chars
    redact("")
    print(f"{'':32}{'seconds':>9}{'at 10x':>9}{'ratio':>7}{'MB at 10x':>11}{'ratio':>7}")
    for (label, name, small), (*_, large) in zip(cases(chars), cases(10 * chars), strict=True):
        (time_1, peak_1), (time_10, peak_10) = measure(name, small), measure(name, large)
        print(
            f"{label:32}{time_1:9.3f}{time_10:9.3f}{time_10 / time_1:7.1f}{peak_10 / 1e6:11.1f}{peak_10 / peak_1:7.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
