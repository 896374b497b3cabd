"""What the benchmarks of a large memory share: its made-up history, and a daemon with the hook as it is installed."""

import json
import os
import random
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import quantiles

from recall_common import read_lines

from soulgraph.agents.claude_code import installer
from soulgraph.daemon.client import Client

START = datetime(2025, 1, 1, tzinfo=UTC)


def sentences_of(folder):
    replies = read_lines(folder / "replies.jsonl")
    return [text for reply in replies for text in reply["text"].split(". ") if 30 < len(text) < 160]


def write_history(path, sentences, size):
    """Write a messages file: sessions of 20 messages, each of two random sentences. A third are in the project shop."""
    chance = random.Random(4)
    with path.open("w") as file:
        for n in range(size):
            message = {
                "id": str(n),
                "session": str(n // 20),
                "project": "shop" if n // 20 % 3 == 0 else f"p{n // 20 % 12}",
                "time": (START + timedelta(minutes=5 * n)).isoformat(),
                "role": ("user", "assistant")[n % 2],
                "text": ". ".join(chance.sample(sentences, 2)),
            }
            print(json.dumps(message), file=file)


def seconds_of(work, *args, **options):
    start = time.perf_counter()
    work(*args, **options)
    return time.perf_counter() - start


def percentiles(values):
    """Return the 50th and the 95th."""
    cuts = quantiles(values, n=20, method="inclusive")
    return cuts[9], cuts[18]


def run(command, stdin=""):
    """Return the seconds that a command took, and what it printed."""
    start = time.perf_counter()
    output = subprocess.run(command, input=stdin, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, output


def empty_python_start():
    return run([sys.executable, "-c", "pass"])[0]


class Installed:
    """A home's daemon, and the hooks that `init` registers for it. The agent works in the folder `cwd`."""

    def __init__(self, home, cwd):
        self.cwd, self.send, self._sessions = cwd, Client(home).send, count()
        installer.register(home)
        self._hooks = json.loads(Path(os.environ["CLAUDE_CONFIG_DIR"], "settings.json").read_text())["hooks"]

    def fire(self, event, **fields):
        """Run a hook in a session of its own."""
        hook = self._hooks[event][0]["hooks"][0]
        command = [hook["command"], *hook["args"]] if "args" in hook else ["sh", "-c", hook["command"]]
        session = f"{os.getpid()}-{next(self._sessions)}"
        return run(
            command, json.dumps({"hook_event_name": event, "session_id": session, "cwd": str(self.cwd)} | fields)
        )

    def prompt(self, text):
        return self.fire("UserPromptSubmit", prompt=text)

    def command(self, text):
        return self.fire("PreToolUse", tool_name="Bash", tool_input={"command": text})

    def resident_megabytes(self):
        """Of the daemon and, if it is the embedded one, the database. Linux only."""
        pages = [int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in self.send("status")["pids"]]
        return [round(number * os.sysconf("SC_PAGE_SIZE") / 2**20) for number in pages]
