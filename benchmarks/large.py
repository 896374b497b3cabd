"""A large memory in the real daemon: its import, its first reflection, its start, its size, and the hook meanwhile.

    python benchmarks/large.py FOLDER [--episodes 100000] [--database URL] [--home DIR]

Episodes are sentences from FOLDER/replies.jsonl, embedded by the real model. Prompts are FOLDER/questions.jsonl.
A home that already holds episodes is not imported into again. Linux only.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import cycle
from pathlib import Path
from statistics import median

from large_common import Installed, empty_python_start, percentiles, run, seconds_of, sentences_of, write_history
from recall_common import add_arguments, read_lines

from soulgraph.config.settings import save_settings
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.demo.scratch_home import move_home
from soulgraph.hooks.relay import DEADLINE

LIBRARIES = "import graphiti_core, falkordb, numpy, onnxruntime, pydantic_settings, simsimd, Stemmer, tokenizers"
RULE, GUARDED = "Never use npm. Use pnpm.", "npm install zod"
SESSIONS, TURNS = 20, 10


class Run:
    """Each method measures one thing, and prints it."""

    def __init__(self, product, prompts):
        self.product, self.prompts = product, prompts
        self.unit = median(empty_python_start() for _ in range(30))  # at rest, so that load cannot flatter a ratio

    def report(self, label, fired, unit=None):
        times, unit = [seconds for seconds, _ in fired], unit or self.unit
        p50, p95 = percentiles(times)
        spoke = sum("additionalContext" in output for _, output in fired)
        print(
            f"hook {label:26} p50 {p50 / unit:.1f}, p95 {p95 / unit:.1f}, longest {max(times) / unit:.1f} Python starts"
            f" of {1000 * unit:.1f} ms; spoke on {spoke} of {len(fired)}"
        )

    def during(self, label, work, *, pause=0.5):
        """Fire prompts for as long as `work` runs, and return the seconds that it took."""
        prompts = cycle(self.prompts)
        with ThreadPoolExecutor(1) as pool:
            working, fired = pool.submit(seconds_of, work), []
            while len(fired) < 2 or not working.done():
                fired.append(self.product.prompt(next(prompts)))
                time.sleep(pause)
        self.report(label, fired)
        return working.result()

    def import_and_reflect(self, history):
        send = self.product.send
        stored = self.during("during the import", lambda: send("import", paths=[history], wait=False))
        imported = stored + self.during("while it is embedded", lambda: send("settle"))
        print(f"import {imported:.0f} s; all found by keyword after {stored:.0f} s")
        rule, approvals = send("add_principle", text="Sign every commit.", project="shop")["id"], []

        def reflect():
            with ThreadPoolExecutor(1) as pool:
                reflecting, verdicts = pool.submit(send, "reflect"), cycle(("reject", "approve"))
                while not wait([reflecting], timeout=2).done:
                    approvals.append(seconds_of(send, "judge_principle", id=rule, verdict=next(verdicts)))

        reflected = self.during("during the first reflection", reflect, pause=0.3)
        print(f"first reflection {reflected:.0f} s, {reflected / imported:.2f} of the import")
        if approvals:
            print(f"verdicts meanwhile: median {median(approvals):.2f} s, longest {max(approvals):.2f} s")

    def at_rest(self):
        time.sleep(15)  # for the backup and the snapshots that follow a write
        pairs = [(self.product.prompt(prompt), empty_python_start()) for prompt in self.prompts]
        self.report("at rest", [fired for fired, _ in pairs], median(start for _, start in pairs))
        sizes = self.product.resident_megabytes()
        print(f"resident {sum(sizes)} MB; daemon and database: {sizes}")

    def many_sessions(self):
        """Each session sends a prompt and then a guarded command, again and again with no pause."""

        def session(number):
            prompts = (self.prompts * SESSIONS)[number * TURNS :][:TURNS]
            return [(self.product.prompt(prompt), self.product.command(GUARDED)) for prompt in prompts]

        with ThreadPoolExecutor(SESSIONS) as pool:
            turns = [turn for turns in pool.map(session, range(SESSIONS)) for turn in turns]
        for name, fired in zip(("prompts", "guards"), zip(*turns, strict=True), strict=True):
            times = [seconds for seconds, _ in fired]
            late = sum(seconds >= DEADLINE for seconds in times)
            print(
                f"{SESSIONS} sessions, {name}: p95 {percentiles(times)[1] / DEADLINE:.2f} and longest"
                f" {max(times) / DEADLINE:.2f} of the deadline; {late} of {len(times)} missed it"
            )
        print(f"guarded commands denied: {sum('"deny"' in output for _, (_, output) in turns)} of {len(turns)}")

    def forgetting(self):
        send = self.product.send
        ids = [one["id"] for one in send("episodes", role="user", limit=3)]
        took = self.during("during forget", lambda: [send("forget", id=id, confirm=True) for id in ids], pause=0.1)
        print(f"forget of one message, to the end of its erasure: {took / len(ids):.1f} s")

    def cold_start(self, home):
        ratios = []
        for prompt in self.prompts[:3]:
            launch.stop(home)
            importing = run([sys.executable, "-c", LIBRARIES])[0]
            ready = seconds_of(self.product.send, "recall", query=prompt, project="shop")
            ratios.append((ready / importing, ready))
        print("cold start to the first recall: {:.1f} times the library imports ({:.1f} s)".format(*sorted(ratios)[1]))
        self.during("just after a start", lambda: time.sleep(10), pause=0.1)
        launch.stop(home)
        outputs = [self.product.command(GUARDED)[1] for _ in range(10)]
        print(f"guarded commands denied during a start: {sum('"deny"' in output for output in outputs)} of 10")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    add_arguments(parser)
    parser.add_argument("--episodes", type=int, default=100_000)
    parser.add_argument("--database", metavar="URL", help="an empty FalkorDB or Neo4j server")
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    prompts = [question["query"] for question in read_lines(args.folder / "questions.jsonl")]
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        move_home(Path(scratch))
        home, cwd = Home(args.home), Path(scratch, "shop")
        os.environ["SOULGRAPH_HOME"] = str(home.root)
        cwd.mkdir()
        if args.database:
            save_settings(home, {"database.url": args.database})
        product = Installed(home, cwd)
        try:
            measure = Run(product, prompts)
            if not product.send("status")["episodes"]:
                write_history(history := Path(scratch, "history.jsonl"), sentences_of(args.folder), args.episodes)
                measure.import_and_reflect(history)
            measure.at_rest()
            product.send("accept_guard", principle=product.send("add_principle", text=RULE)["id"])
            measure.many_sessions()
            measure.forgetting()
            measure.cold_start(home)
        finally:
            launch.stop(home)


if __name__ == "__main__":
    main()
