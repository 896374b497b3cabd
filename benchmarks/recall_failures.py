"""How often a failed command gets an earlier fix, and a sample of those cases for a judge.

    python benchmarks/recall_failures.py FOLDER... [--home DIR]... [--request FILE]

Each FOLDER holds transcripts, and is a memory of its own. Each failure in it is asked of what was known before its
session began. A --home for each folder keeps the imported memory, or supplies one that a model has read.
"""

import argparse
import random
import time
from itertools import zip_longest
from pathlib import Path
from statistics import median, quantiles

from recall_common import JUDGING, scratch_app

from soulgraph.daemon.steps.fixing import index_failures
from soulgraph.fixes import wording
from soulgraph.fixes.advice import Failure, advise
from soulgraph.graph import actions, episodes

SAMPLE = 50
TASK = f"""\
Each case shows a command that a coding agent ran, the error with which it failed, and text that a memory tool then \
added for the agent.
{JUDGING}"""


def replay(store):
    """Prints the figures, and returns each failure that got advice, with that advice. None gets the same twice."""
    index_failures(store)
    failures = sorted(actions.with_errors(store.graph, 0, store.graph.last_seq), key=lambda action: action.at)
    sessions = {name: episodes.select(store.graph, session=name) for name in {one.session for one in failures}}
    cases, given, seconds = [], set(), []
    for action in (one for one in failures if sessions[one.session]):
        said = sessions[action.session]
        project_id = next((one for one in reversed(said) if one.at <= action.at), said[0]).project_id
        failure = Failure(action.command or "", action.error, project_id, action.cwd, as_of=min(said[0].at, action.at))
        start = time.perf_counter()
        advice = advise(store, failure)
        seconds.append(time.perf_counter() - start)
        keys = {(action.session, action.thread, key) for key in (advice.source, advice.error)} if advice else set()
        if advice and given.isdisjoint(keys):
            given |= keys
            cases.append((action, advice))
    lessons = sum(advice.item.kind == "lesson" for _, advice in cases)
    print(
        f"spoke on {len(cases)} of {len(seconds)} failures, {lessons} times with a lesson;"
        f" a lookup took {1000 * median(seconds):.1f} ms, and {1000 * quantiles(seconds, n=20)[-1]:.1f} ms at p95"
    )
    return cases


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--home", type=Path, action="append", default=[])
    parser.add_argument("--request", type=Path, help="write the judge's request here")
    args = parser.parse_args()
    cases = []
    for folder, home in zip_longest(args.folders, args.home):
        with scratch_app(home) as app:
            app.send("import", paths=[str(folder.resolve())], again=True, wait=False)
            print(folder.name, end=": ")
            cases += replay(app.store)
    if args.request:
        sample = random.Random(5).sample(cases, min(SAMPLE, len(cases)))
        shown = (
            f"\n\n## {number}\nCOMMAND: {action.command[:600]}\nERROR: {action.error}\n"
            f"ADDED:\n{wording.block(advice.item, advice.text)}"
            for number, (action, advice) in enumerate(sample, 1)
        )
        args.request.parent.mkdir(parents=True, exist_ok=True)
        args.request.write_text(TASK + "".join(shown))


if __name__ == "__main__":
    main()
