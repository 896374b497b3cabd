"""How long the profile takes to build, against parsing the same transcripts once with `json.loads`.

    python benchmarks/profile.py 10000          generated sessions
    python benchmarks/profile.py FOLDER         real transcripts

What is timed is the daemon's whole answer to `soulgraph profile`, from the graph to the files, in this process. The
import and the signals and principles come first and are not timed: they are there by the time anyone asks for a
profile. The profile's own share of reflection, the digests, is timed separately. CPU time includes the database's.
`--keep DIR` saves the set-up for another run.
"""

import argparse
import json
import os
import random
import tempfile
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import redis

from soulgraph.agents.claude_code.paths import claude_dir
from soulgraph.config.settings import load_settings
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.daemon.steps import reflecting
from soulgraph.demo.scratch_home import move_home
from soulgraph.profile import digest

RUNS = 3
TURNS, CALLS, OUTPUT_LINES = 5, 2, 20  # a session of about 45 KB
NOUNS = ("cart", "invoice", "parser", "router", "cache", "queue", "login", "search", "report", "upload", "webhook")
REQUESTS = (
    "add paging to the {0} and keep the {1} as it is",
    "can you look at why the {0} is slow when the {1} is empty?",
    "refactor the {0} so that the {1} can use it too",
    "write a test for the {0}",
    "explain how the {0} talks to the {1}",
)
REPLIES = (
    *REQUESTS,
    "yes, go ahead",
    "looks good, commit it",
    "no, that's wrong: the {0} must not know about the {1}",
    "the {0} still fails with the same error",
    "did you run the tests?",
)
ENDINGS = ("The {0} is done.", "Want me to commit this?", "Want me to fix the {0} as well?", "The tests pass.")


def session(number, cwd, chance):
    """Records shaped like Claude Code's, which holds each tool result twice."""
    at, position = 1.75e9 + number * 3000, 0

    def record(kind, content, **more):
        nonlocal position
        position += 1
        message = {"role": kind, "content": content}
        if kind == "assistant":
            message |= {"id": f"msg_{number}_{position}", "usage": {"input_tokens": 4000, "output_tokens": 200}}
        return {
            "type": kind,
            "uuid": f"{number:08x}-0000-4000-8000-{position:012x}",
            "parentUuid": f"{number:08x}-0000-4000-8000-{position - 1:012x}",
            "sessionId": f"session-{number}",
            "timestamp": datetime.fromtimestamp(at + 20 * position, UTC).isoformat(),
            "cwd": cwd,
            "gitBranch": "main",
            "isSidechain": False,
            "message": message,
            **more,
        }

    for turn in range(TURNS):
        nouns = chance.sample(NOUNS, 2)
        yield record("user", chance.choice(REPLIES if turn else REQUESTS).format(*nouns))
        path = f"{cwd}/src/{nouns[0]}.py"
        tools = {
            "Read": {"file_path": path},
            "Edit": {"file_path": path, "old_string": "return None", "new_string": f"return {nouns[1]}"},
            "Bash": {"command": "uv run pytest -q"},
        }
        for name in chance.sample(list(tools), CALLS):
            call = f"toolu_{number}_{position}"
            output = "\n".join(
                f'{n:4}\t    {chance.choice(NOUNS)} = load("{chance.choice(NOUNS)}", limit={chance.randrange(999)})'
                f"  # see the {nouns[1]} for the rest"
                for n in range(OUTPUT_LINES)
            )
            yield record("assistant", [{"type": "tool_use", "id": call, "name": name, "input": tools[name]}])
            result = [{"type": "tool_result", "tool_use_id": call, "content": output}]
            yield record("user", result, toolUseResult={"stdout": output})
        text = f"I changed how the {nouns[0]} reads from the {nouns[1]}. {chance.choice(ENDINGS).format(*nouns)}"
        yield record("assistant", [{"type": "text", "text": text}])


def generate(folder, sessions):
    chance = random.Random(0)
    for number in range(sessions):
        cwd = f"/srv/code/project{number % 20}"
        path = folder / cwd.replace("/", "-") / f"session-{number}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(json.dumps(record) + "\n" for record in session(number, cwd, chance)))


def parse(paths):
    for path in paths:
        with path.open("rb") as file:
            for line in file:
                try:
                    json.loads(line)
                except ValueError:
                    continue


def timed(app, work, *args, **options):
    """Seconds on the clock, and of CPU."""
    with redis.Redis(unix_socket_path=str(app.store.database.socket)) as database:

        def clocks():
            used = database.info("cpu")
            return time.perf_counter(), time.process_time() + used["used_cpu_user"] + used["used_cpu_sys"]

        before = clocks()
        work(*args, **options)
        return [end - start for start, end in zip(before, clocks(), strict=True)]


def measure(app, folder, out):
    paths, store = list(folder.rglob("*.jsonl")), app.store
    app.send("import", paths=[folder], wait=False)
    reflecting.find_signals(store)
    reflecting.promote_principles(store)
    store.state.set(digest.POSITION, 0)
    with store.reflecting:
        digests = timed(app, digest.refresh, store)
    parsing, building = [], []
    for run in range(RUNS):
        parsing.append(timed(app, parse, paths))
        building.append(timed(app, app.send, "profile", claude=claude_dir(), zone="Europe/Oslo", out=out / str(run)))
    built = app.send("profile", claude=claude_dir(), zone="UTC")
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    print(f"{built['sessions']:,} sessions, {built['prompts']:,} prompts, {megabytes:,.0f} MB of transcripts")
    baseline = np.median(parsing, axis=0)
    for name, (clock, cpu) in {
        f"json.loads of every line, median of {RUNS}": baseline,
        "profile, first run": building[0],
        f"profile, median of {RUNS}": np.median(building, axis=0),
        "digests from nothing, during reflection": digests,
    }.items():
        print(
            f"{name:41} clock {clock:6.2f} s {clock / baseline[0]:5.2f} x   CPU {cpu:6.2f} s {cpu / baseline[1]:5.2f} x"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", help="a number of sessions to generate, or a folder of transcripts")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    parser.add_argument("--no-principles", action="store_true", help="learn none: it is the longest part of the set-up")
    args = parser.parse_args()
    if args.no_principles:
        reflecting.promote_principles = lambda store: None
    with tempfile.TemporaryDirectory(prefix="sg") as temporary:
        scratch = (args.keep or Path(temporary)).absolute()
        move_home(scratch)
        os.environ["SOULGRAPH_EMBEDDING__MODEL"] = str(scratch / "no-model")  # the profile uses no vectors
        folder = scratch / "transcripts" if args.history.isdigit() else Path(args.history).absolute()
        if args.history.isdigit() and not folder.exists():
            generate(folder, int(args.history))
        with closing(App(Home(), load_settings(Home()))) as app:
            measure(app, folder, Path(temporary, "out"))


if __name__ == "__main__":
    main()
