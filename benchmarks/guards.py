"""What the PreToolUse hook costs, what example guards stop in real transcripts, and how well triggers foresee a step.

    uv run python benchmarks/guards.py speed [RUNS]
    uv run python benchmarks/guards.py history TRANSCRIPTS

Commands are only read as text. Both work in a temporary home.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from soulgraph.agents.common.hook_settings import command
from soulgraph.config.settings import load_settings
from soulgraph.core.messages import Action
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.app import App
from soulgraph.daemon.client import Client
from soulgraph.demo.scratch_home import move_home
from soulgraph.graph import actions, episodes
from soulgraph.guards import triggers
from soulgraph.guards.commands import matches
from soulgraph.guards.parsed_call import Workspace, from_action
from soulgraph.reflection.principles import verdicts

EXAMPLES = [
    "pnpm, not npm",
    "never edit generated/",
    "no push to main",
    "no `any` in new TypeScript",
    "Never force push",
    "Never use --no-verify",
    "Use uv, not pip",
    "Never use `git add -A`",
    "Never edit lockfiles",
    "No console.log",
]
STEPS = {"commit": "git commit", "push": "git push", "pull_request": "gh pr create"}
SHAPES = (
    "Never run `tool{n} deploy --now`",
    "Never edit gen{n}/",
    "Never use `old{n}.call()`",
    "Never run `git push origin release{n}`",
)


def speed(scratch, runs="60"):
    shop = scratch / "shop"
    (shop / ".git").mkdir(parents=True)
    (shop / ".git/HEAD").write_text("ref: refs/heads/main\n")
    code = "export function total(items: Item[]): number { return items.length; } // a line\n" * 40
    calls = {
        "command": ("Bash", {"command": "cd web && CI=1 pnpm test --run 2>&1 | tail -20 && git push"}),
        "edit": ("Edit", {"file_path": f"{shop}/src/NUMBER.js", "old_string": code[:400], "new_string": code}),
        "read": ("Read", {"file_path": f"{shop}/src/NUMBER.ts"}),
        "cat": ("Bash", {"command": "sed -n 1,80p src/NUMBER.tsx"}),
        "denied": ("Bash", {"command": "tool96 deploy --now"}),
    }
    hook, empty = ["sh", "-c", command("PreToolUse", Home())], [sys.executable, "-c", "pass"]

    def timed(argv, stdin=b""):
        start = time.perf_counter()
        output = subprocess.run(argv, input=stdin, capture_output=True, check=True).stdout
        return time.perf_counter() - start, output

    try:
        for wanted in (0, 100):
            (shop / "CLAUDE.md").write_text("".join(f"- {SHAPES[n % 4].format(n=n)}\n" for n in range(wanted)))
            Client().send("adopt_rules", cwd=str(shop))
            for guard in Client().send("guards"):
                Client().send("accept_guard", principle=guard["id"])
            Client().send("settle")
            Client().send("reflect")
            assert Client().send("status")["guards"] == wanted
            for name, (tool, given) in calls.items():
                event = json.dumps({"session_id": "s", "cwd": str(shop), "tool_name": tool, "tool_input": given})
                # Each run names another file, since only a file's first opening is looked up.
                events = [event.replace("NUMBER", f"{wanted}_{n}").encode() for n in range(int(runs))]
                pairs = [(timed(hook, one), timed(empty)[0]) for one in events]
                assert all((b'"deny"' in output) == (name == "denied" and wanted > 0) for (_, output), _ in pairs)
                ours, base = statistics.median(p[0][0] for p in pairs), statistics.median(p[1] for p in pairs)
                print(f"{wanted:3} guards, {name:7}: {1000 * ours:.1f} ms, {ours / base:.2f} of an empty start")
    finally:
        launch.stop(Home())


def history(_, transcripts):
    app = App(Home(), load_settings(Home()))
    try:
        app.send("import", paths=[str(Path(transcripts).resolve())], wait=False)
        for rule in EXAMPLES:
            verdicts.add(app.store, rule, origin="person")
        start = time.perf_counter()
        results = app.send("replay")
        print(f"Replayed in {time.perf_counter() - start:.1f} s")
        for result in results:
            print(f"{result['rule']}: {len(result['stops'])} stops in {result['calls']} calls")
            for what, times in Counter(f"{stop['project']}: {stop['what']}" for stop in result["stops"]).items():
                print(f"  {times:3} {what}")
        foresight(app.store.graph)
    finally:
        app.close()


def foresight(graph):
    """In turns that take a step: had its trigger fired first? In turns where it fired: was the step taken?"""
    counts = Counter()
    for session in {row["session"] for row in episodes.sessions(graph)}:
        said = [episode for episode in episodes.select(graph, session=session) if not episode.thread]
        turns, last_turn, calls = [], "", []
        for event in sorted([*said, *actions.of_session(graph, session)], key=lambda event: event.at):
            if isinstance(event, Action):
                calls.append(from_action(event, Workspace([event.cwd or "/"])))
                if turns and calls[-1].commands:
                    turns[-1][2].append(calls[-1])
            elif event.role == "assistant":
                last_turn = event.text
            elif event.role == "user":
                alone = triggers.in_conversation(event.own_words, "")
                whole = triggers.in_conversation(event.own_words, last_turn, calls[-triggers.RECENT_CALLS :])
                turns.append((alone, whole, []))
        for alone, whole, made in turns:
            for moment, pattern in STEPS.items():
                first = next(
                    (n for n, c in enumerate(made) if any(matches(one, (pattern,)) for one in c.commands)), None
                )
                ways = {"prompt": alone, "all signs": whole | triggers.in_calls(made[:first])}
                counts[moment] += first is not None
                for way, fired in ways.items():
                    counts[moment, way, first is not None] += moment in fired.moments
    for moment in STEPS:
        for way in ("prompt", "all signs"):
            right, idle = counts[moment, way, True], counts[moment, way, False]
            print(f"{moment}, from {way}: ahead of {right} of {counts[moment]} turns; fired in {idle} other turns")


if __name__ == "__main__":
    if sys.argv[1:2] not in (["speed"], ["history"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory(prefix="sg") as folder:
        move_home(Path(folder))
        {"speed": speed, "history": history}[sys.argv[1]](Path(folder).resolve(), *sys.argv[2:])
