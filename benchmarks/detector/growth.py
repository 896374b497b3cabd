"""How the cost of reflection grows: a full pass at one and ten times the data, and a pass after one new session.

    uv run python benchmarks/detector/growth.py DATA [--prompts 400]

The larger history is ten copies of the smaller, each in projects of its own and with its longer words respelt, so that
no cache knows them. Embedding the episodes is the importer's cost, and is left out.
"""

import argparse
import re
import time
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from data import rows, scratch_app

from soulgraph.core.messages import Message, Place
from soulgraph.daemon import pipelines
from soulgraph.store.store import Store

OURS = ("find_signals", "promote_principles")


def history(prompts: Sequence[dict], copy: int) -> list[Message]:
    found = []
    for row in prompts:
        at = datetime.fromisoformat(row["time"]).timestamp() + copy * 86400 * 400 - 86400 * 5000
        session, place = f"{row['session']}/{copy}", Place(f"{row['project']}{copy}")
        for role, via, text, when in (
            ("assistant", "reply", row["before"], at - 1),
            ("user", "prompt", row["text"], at),
        ):
            respelt = re.sub(r"\b\w{9,}", lambda word: word[0] + "abcdefghijklm"[copy], text)
            key = f"{row['id']}/{copy}/{role}"
            found += [Message(key, key, session, place, when, role, respelt, "messages", via)] * bool(text)
    return found


def timed(store: Store) -> dict[str, float]:
    seconds = {}
    with store.reflecting:
        for step in pipelines.REFLECTION:
            start = time.perf_counter()
            step(store)
            seconds[step.__name__] = time.perf_counter() - start
    return {"signals and principles": sum(seconds[name] for name in OURS), "every step": sum(seconds.values())}


def measure(prompts: Sequence[dict], copies: range) -> tuple[dict[str, float], dict[str, float]]:
    sessions = sorted({row["session"] for row in prompts}, key=lambda name: sum(r["session"] == name for r in prompts))
    typical = [row for row in prompts if row["session"] == sessions[len(sessions) // 2]]
    with scratch_app() as (app, _):
        app.store.add(message for copy in copies for message in history(prompts, copy))
        full = timed(app.store)
        app.store.add(history(typical, copies.stop))
        return full, timed(app.store)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--prompts", type=int, default=400, help="in the smaller history")
    arguments = parser.parse_args()
    prompts = rows(arguments.data / "prompts.jsonl")[: arguments.prompts]
    measure(prompts[:20], range(11, 12))  # loads the models
    small, large = measure(prompts, range(1)), measure(prompts, range(1, 11))
    for name in small[0]:
        print(f"{name}: ten times the data takes {large[0][name] / small[0][name]:.1f} times as long")
        for size, (full, more) in ((len(prompts), small), (10 * len(prompts), large)):
            print(f"  {size} prompts: {full[name]:.1f} s; one more session takes {more[name] / full[name]:.1%} of that")


if __name__ == "__main__":
    main()
