"""Kill the daemon or its database at random moments, and check that nothing acknowledged is lost or doubled.

    uv run benchmarks/faults.py [--rounds 200] [--seed 1]

Each round starts an import, a run of saves, a reflection or a forget, and sends SIGKILL a seeded moment later.
Nothing is retried for the client, so an answer is a real acknowledgement. Then a new daemon is audited.
"""

import argparse
import json
import os
import random
import signal
import sys
import tempfile
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.paths import Home
from soulgraph.core.times import iso
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.demo.scratch_home import move_home

WORK = ("import", "save", "reflect", "forget")
VICTIMS = {"daemon": [0], "database": [1], "both": [0, 1]}
TURNS = ("let's use {w} for the cache", "The cache is on {w} now.", "no, never log through {w}", "Removed {w}.")
SESSIONS = 8


class Harness:
    def __init__(self, folder: Path, seed: int) -> None:
        self.folder, self.chance = folder, random.Random(seed)
        self.client, self.once = Client(), Client(attempts=1)
        self.acknowledged: set[str] = set()  # texts
        self.forgotten: set[str] = set()  # words
        self.doubtful: set[str] = set()  # words whose forget got no answer: all of it must go, or none
        self.words: dict[str, set[str]] = {}
        self.seconds = dict.fromkeys(WORK, 0.3)  # how long each kind of work takes, to aim the kill inside it
        self.tally: Counter[str] = Counter()

    def write(self, number: int) -> tuple[Path, set[str]]:
        rows = []
        for session in range(SESSIONS):
            word = f"w{number}x{session}z"
            self.words[word] = {turn.format(w=word) for turn in TURNS}
            rows += [
                {"id": str(n), "session": word, "project": f"p{number % 5}", "role": ("user", "assistant")[n % 2]}
                | {"time": iso(1.7e9 + 1000 * (number * SESSIONS + session) + n), "text": turn.format(w=word)}
                for n, turn in enumerate(TURNS)
            ]
        path = self.folder / f"{number}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return path, {row["text"] for row in rows}

    def work(self, kind: str, number: int, path: Path, texts: set[str]) -> None:
        if kind == "import":
            self.once.send("import", paths=[str(path)])
            self.acknowledged |= texts
        elif kind == "save":
            for n in range(20):
                self.acknowledged.add(self.once.send("save", text=f"note {n} of round {number}")["text"])
        elif kind == "reflect":
            self.once.send("reflect")
        else:
            word = self.chance.choice(sorted(self.words.keys() - self.forgotten))
            self.doubtful.add(word)
            self.once.send("forget", session=word, confirm=True)
            self.forgotten.add(word)

    def round(self, number: int) -> None:
        kind, victim = WORK[number % len(WORK)], self.chance.choice(list(VICTIMS))
        path, texts = self.write(number)
        if kind != "import":
            self.client.send("import", paths=[str(path)], wait=False)
            self.acknowledged |= texts
        pids = self.client.send("status")["pids"]

        def kill() -> None:
            for position in VICTIMS[victim]:
                with suppress(ProcessLookupError):
                    os.kill(pids[position], signal.SIGKILL)

        timer = threading.Timer(self.chance.uniform(0, self.seconds[kind]), kill)
        timer.start()
        try:
            self.work(kind, number, path, texts)
            self.seconds[kind] *= 0.7
            self.tally["killed just after the answer"] += 1
        except SoulgraphError:
            self.seconds[kind] *= 1.15
            self.tally[f"killed during {kind}"] += 1
        timer.join()
        self.audit()
        self.client.send("import", paths=[str(path)], wait=False, again=True)  # the retry must double nothing
        self.acknowledged |= texts

    def audit(self) -> None:
        self.client.send("forget", query="matches nothing")  # returns once an interrupted forget is finished
        stored = Counter(episode["text"] for episode in self.client.send("episodes", limit=0))
        for word in self.doubtful - self.forgotten:
            left = self.words[word] & stored.keys()
            self.tally["half forgotten"] += 0 < len(left) < len(TURNS)
            self.forgotten |= set() if left else {word}
        self.doubtful.clear()
        gone = {text for word in self.forgotten for text in self.words[word]}
        self.tally["lost"] += len(self.acknowledged - gone - stored.keys())
        self.tally["doubled"] += sum(count - 1 for count in stored.values())
        self.tally["back after forget"] += len(gone & stored.keys())
        self.tally["index disagreed"] += self.client.send("mend_index")
        kept = sorted(word for word, texts in self.words.items() if texts <= stored.keys())
        for word in kept[-2:] + self.chance.sample(kept, min(2, len(kept))):
            results = self.client.send("search", query=word, kind="episode", limit=10)["results"]
            self.tally["not found by search"] += not any(word in item["text"] for item in results)


FAULTS = ("lost", "doubled", "half forgotten", "back after forget", "index disagreed", "not found by search")


def run(rounds: int, seed: int) -> dict[str, int]:
    with tempfile.TemporaryDirectory(prefix="sg") as folder:
        for name in [name for name in os.environ if name.startswith("SOULGRAPH_")]:
            del os.environ[name]
        move_home(Path(folder))
        harness = Harness(Path(folder), seed)
        try:
            for number in range(rounds):
                harness.round(number)
                print(f"round {number + 1}: {dict(+harness.tally)}", file=sys.stderr)
            harness.audit()
            harness.client.send("reflect")
        finally:
            launch.stop(Home())
    return {"acknowledged": len(harness.acknowledged), **dict.fromkeys(FAULTS, 0), **harness.tally}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    tally = run(**vars(parser.parse_args()))
    print(json.dumps(tally, indent=2))
    sys.exit(any(tally[fault] for fault in FAULTS))
