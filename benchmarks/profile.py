"""How long `soulgraph profile` takes, against parsing the same transcripts once with `json.loads`.

    python benchmarks/profile.py 10000          generated sessions
    python benchmarks/profile.py FOLDER         real transcripts

Importing and reflecting come first and are not timed, as they have happened by the time anyone asks for a profile.
The profile's own share of reflection, the digests, is timed separately. `--keep DIR` saves the set-up for another run.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

RUNS = 5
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


def soulgraph(*args):
    command = [Path(sys.executable).with_name("soulgraph"), *args]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def parse(paths):
    for path in paths:
        with path.open("rb") as file:
            for line in file:
                try:
                    json.loads(line)
                except ValueError:
                    continue


def seconds(work, *args):
    start = time.perf_counter()
    work(*args)
    return time.perf_counter() - start


def digest_seconds():
    """The digests of all sessions, made again from nothing."""
    from soulgraph.config.paths import Home
    from soulgraph.config.settings import load_settings
    from soulgraph.profile import digest
    from soulgraph.store.store import Store

    store = Store(Home(), load_settings(Home()))
    try:
        store.state.set(digest.POSITION, 0)
        return seconds(digest.refresh, store)
    finally:
        store.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("history", help="a number of sessions to generate, or a folder of transcripts")
    parser.add_argument("--keep", type=Path, metavar="DIR")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sg") as temporary:
        scratch = (args.keep or Path(temporary)).absolute()
        (scratch / "no-model").mkdir(parents=True, exist_ok=True)
        homes = {"HOME": "", "SOULGRAPH_HOME": "home", "CLAUDE_CONFIG_DIR": ".claude", "CODEX_HOME": ".codex"}
        os.environ |= {name: str(scratch / folder) for name, folder in homes.items()}
        os.environ["SOULGRAPH_EMBEDDING__MODEL"] = str(scratch / "no-model")  # the profile uses no vectors
        folder = scratch / "transcripts" if args.history.isdigit() else Path(args.history)
        if args.history.isdigit() and not folder.exists():
            generate(folder, int(args.history))
        paths = list(folder.rglob("*.jsonl"))
        try:
            soulgraph("import", folder)
            soulgraph("reflect")
            baseline, profile = [], []
            for run in range(RUNS):
                baseline.append(seconds(parse, paths))
                profile.append(seconds(soulgraph, "profile", "--out", scratch / f"out-{os.getpid()}-{run}"))
            built = json.loads(soulgraph("profile", "--json"))
        finally:
            soulgraph("stop")
        megabytes, parsing = sum(path.stat().st_size for path in paths) / 1e6, statistics.median(baseline)
        print(f"{built['sessions']:,} sessions, {built['prompts']:,} prompts, {megabytes:,.0f} MB of transcripts")
        for name, taken in {
            f"json.loads of every line, median of {RUNS}": parsing,
            "soulgraph profile, first run": profile[0],
            f"soulgraph profile, median of {RUNS}": statistics.median(profile),
            "digests from nothing, during reflection": digest_seconds(),
        }.items():
            print(f"{name:42}{taken:7.2f} s{taken / parsing:7.2f} x")


if __name__ == "__main__":
    main()
