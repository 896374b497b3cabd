"""Time the person's own changes: adding a rule among few and among many, and approving one during a reflection.

uv run python benchmarks/changes.py [--prompts N]
"""

import argparse
import itertools
import random
import statistics
import tempfile
import threading
import time
from pathlib import Path

from soulgraph.config.settings import load_settings
from soulgraph.core.messages import Message, Place
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.demo.scratch_home import move_home

VERBS = ("Always validate", "Never cache", "Always document", "Never rename", "Always log", "Never inline")
KINDS = [
    "invoice",
    "session",
    "upload",
    "coupon",
    "webhook",
    "search",
    "export",
    "avatar",
    "locale",
    "payment",
    "report",
    "audit",
]
PARTS = ["handlers", "queries", "fixtures", "schemas", "templates", "migrations"]
FEW, MANY, SAMPLE = 30, 300, 15


def timed(app, op, **arguments):
    start = time.perf_counter()
    app.send(op, **arguments)
    return time.perf_counter() - start


def adding(app):
    rules = [" ".join(words) for words in itertools.product(VERBS, KINDS, PARTS)]
    random.Random(0).shuffle(rules)
    times = [timed(app, "add_principle", text=text) for text in rules[: MANY + SAMPLE]]
    few, many = (statistics.median(times[count : count + SAMPLE]) for count in (FEW, MANY))
    print(f"adding a rule: {few * 1000:.0f} ms among {FEW}, {many * 1000:.0f} ms among {MANY}: {many / few:.1f} times")


def approving(app, prompts):
    rule, chance = app.send("add_principle", text="Sign every commit")["id"], random.Random(0)
    verdicts = itertools.cycle(("reject", "approve"))
    at_rest = statistics.median(timed(app, "judge_principle", id=rule, verdict=next(verdicts)) for _ in range(SAMPLE))

    def message(n):
        subject = f"the {chance.choice(KINDS)} {chance.choice(PARTS)} of page {n}"
        role, text = ("assistant", f"I changed {subject}.") if n % 2 else ("user", f"please fix {subject}")
        return Message(str(n), str(n), f"s{n // 40}", Place("shop"), 1.7e9 + 60 * n, role, text, "messages")

    app.store.add(map(message, range(2 * prompts)))
    app.store.embed_pending()
    reflection, waits = threading.Thread(target=app.send, args=["reflect"]), []
    start = time.perf_counter()
    reflection.start()
    while reflection.is_alive():
        time.sleep(0.5)
        waits.append(timed(app, "judge_principle", id=rule, verdict=next(verdicts)))
    whole, usual, worst = time.perf_counter() - start, statistics.median(waits), max(waits)
    print(f"a verdict: {at_rest * 1000:.0f} ms at rest. During a reflection of {whole:.1f} s on {prompts:,} prompts:")
    print(f"  median {usual:.2f} s ({usual / whole:.1%} of it), longest {worst:.2f} s ({worst / whole:.1%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prompts", type=int, default=5000)
    arguments = parser.parse_args()
    for measure in (adding, lambda app: approving(app, arguments.prompts)):
        with tempfile.TemporaryDirectory(prefix="sg") as scratch:
            move_home(Path(scratch))
            app = App(Home(), load_settings(Home()))
            try:
                app.store.index.embedder.fetch()
                measure(app)
            finally:
                app.close()


if __name__ == "__main__":
    main()
