"""The whole installed prompt hook against an empty start of Python: at rest, during an import and during reflection.

    python benchmarks/recall_hook.py FOLDER [--episodes 10000]

The memory is that of recall_speed.py. Also shows the CPU that the daemon and the database use when idle (Linux).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import asdict
from itertools import count
from pathlib import Path
from statistics import median, quantiles

from recall_common import read_lines, scratch_app
from recall_speed import fill, messages, sentences_of

from soulgraph.agents.claude_code import installer
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client


def timed(command, stdin=""):
    start = time.perf_counter()
    output = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, output


def measure(label, command, prompts, cwd, work=None):
    """Fire each prompt once in a session of its own, for as long as `work` lasts."""
    worker = threading.Thread(target=work)
    worker.start()
    hooks, starts, spoke = [], [], 0
    for number, prompt in enumerate(prompts):
        if work and not worker.is_alive() and number > 1:
            break
        seconds, output = timed(command, json.dumps({"session_id": f"{label}{number}", "cwd": cwd, "prompt": prompt}))
        hooks.append(seconds)
        starts.append(timed([sys.executable, "-c", "pass"])[0])
        spoke += "additionalContext" in output
    worker.join()
    p50, p95 = median(hooks), quantiles(hooks, n=20, method="inclusive")[-1]
    print(
        f"{label:18} p50 {p50 / median(starts):.1f} and p95 {p95 / median(starts):.1f} Python starts"
        f" ({1000 * p50:.0f} and {1000 * p95:.0f} ms); spoke on {spoke} of {len(hooks)}",
        flush=True,
    )


def cpu_seconds(pids):
    ticks = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13] for pid in pids)
    return [sum(map(int, pair)) / os.sysconf("SC_CLK_TCK") for pair in ticks]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--episodes", type=int, default=10_000)
    args = parser.parse_args()
    prompts = [question["query"] for question in read_lines(args.folder / "questions.jsonl")]
    sentences = sentences_of(args.folder)
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        home, cwd = Home(Path(scratch, "home")), Path(scratch, "shop")
        cwd.mkdir()
        with scratch_app(home.root) as app:
            fill(app.store, sentences, args.episodes, facts=0)
        os.environ |= {"SOULGRAPH_HOME": str(home.root), "CLAUDE_CONFIG_DIR": str(Path(scratch, "claude"))}
        installer.register(home)
        settings = json.loads(Path(scratch, "claude", "settings.json").read_text())
        hook = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]
        command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        more = messages(sentences, count(args.episodes))

        def import_more():
            Client().send("add", messages=[asdict(next(more)) for _ in range(args.episodes // 5)])
            Client().send("settle")

        try:
            Client().send("recall", query=prompts[0])
            measure("during reflection", command, prompts, str(cwd), lambda: Client().send("reflect"))
            time.sleep(10)
            measure("at rest", command, prompts, str(cwd))
            if Path("/proc").is_dir():
                before = cpu_seconds(pids := Client().send("status")["pids"])
                time.sleep(10)
                used = [f"{10 * (after - then):.1f}%" for then, after in zip(before, cpu_seconds(pids), strict=True)]
                print("idle CPU, daemon and database:", *used)
            measure("during an import", command, prompts, str(cwd), import_more)
        finally:
            launch.stop(home)


if __name__ == "__main__":
    main()
