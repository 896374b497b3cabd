"""Time the `forget` of one message in a session, and in one ten times as long, and the prompt hook meanwhile.

    uv run python benchmarks/forgetting.py [--messages 500] [--home HOME]

Both sessions are added to one memory, which a real daemon serves. It is empty, or else a copy of HOME, whose daemon
must be stopped.
"""

import argparse
import os
import random
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from statistics import median

from large_common import Installed, empty_python_start, percentiles

from soulgraph.core.messages import Message, Place
from soulgraph.core.paths import Home
from soulgraph.daemon import launch
from soulgraph.daemon.client import Client
from soulgraph.demo.scratch_home import move_home

KINDS = ("invoice", "session", "upload", "coupon", "webhook", "search", "export", "avatar", "locale", "payment")
PARTS = ("handlers", "queries", "fixtures", "schemas", "templates", "migrations")
PROMPTS = ("please fix {}", "why are {} so slow?", "add tests for {}", "no, don't cache {}", "thanks, now rename {}")
ROUNDS = 5
SECONDS_AFTER = 2  # for which hooks are timed after each `forget`


def session(name, length):
    chance = random.Random(length)
    for n in range(length):
        if n % 2 == 0:
            subject = f"the {chance.choice(KINDS)} {chance.choice(PARTS)} of {name}_{n} in v{n}.py"
        role, text = (
            ("assistant", f"I changed {subject}.") if n % 2 else ("user", chance.choice(PROMPTS).format(subject))
        )
        yield Message(f"{name}/{n}", f"{name}/{n}", name, Place("shop"), 1.7e9 + 60 * n, role, text, "messages")


def forget(message):
    """Return the seconds until the message is gone from every answer, and until it is gone from the disk."""
    start = time.perf_counter()
    Client().send("forget", id=message.id, confirm=True, wait=False)
    gone = time.perf_counter() - start
    Client().send("purge")
    return gone, time.perf_counter() - start


def time_hooks(label, product, work):
    chance, hooks, starts = random.Random(0), [], []
    with ThreadPoolExecutor() as pool:
        running = pool.submit(work)
        while not running.done():
            hooks.append(product.prompt(f"what did we do about the {chance.choice(KINDS)} {chance.choice(PARTS)}?")[0])
            starts.append(empty_python_start())
        running.result()
    p50, p95, most = (one / median(starts) for one in (*percentiles(hooks), max(hooks)))
    print(f"{len(hooks)} hooks {label}: p50 {p50:.1f}, p95 {p95:.1f} and at most {most:.1f} Python starts")


def measure(length, product):
    sessions = [list(session("short", length)), list(session("long", 10 * length))]
    for messages in sessions:
        Client().send("add", messages=list(map(asdict, messages)))
    for op in ("reflect", "settle", "back_up"):
        Client().send(op)
    print(f"{Client().send('status')['episodes']:,} episodes")

    # Prompts early in their sessions, so that nearly all of a session comes after them.
    short, long = zip(*([forget(messages[10 * n]) for messages in sessions] for n in range(1, ROUNDS + 1)), strict=True)
    for position, label in enumerate(("gone from every answer", "erased from the disk")):
        few, many = (median(times[position] for times in rounds) for rounds in (short, long))
        print(f"{label}: {few:.2f} s among {length:,}, {many:.2f} s among {10 * length:,}: {many / few:.1f} times")

    def forget_more():
        for n in range(1, ROUNDS + 1):
            forget(sessions[1][10 * n + 4])
            time.sleep(SECONDS_AFTER)

    time_hooks("during and after a forget", product, forget_more)
    time_hooks("at rest", product, lambda: time.sleep(ROUNDS * SECONDS_AFTER))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=500, help="in the shorter session; at least 100")
    parser.add_argument("--home", type=Path, help="a home with the embedded database. It is copied, and not changed")
    arguments = parser.parse_args()
    if arguments.messages < 100:
        parser.error("--messages must be at least 100")
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        for variable in [name for name in os.environ if name.startswith("SOULGRAPH_")]:
            del os.environ[variable]  # one of them may name a real database
        move_home(Path(scratch))
        home, cwd = Home(), Path(scratch, "shop")
        cwd.mkdir()
        home.create()
        if arguments.home:  # only its data: its settings and its list of profiles point outside the copy
            for folder in (home.database, home.index):
                shutil.copytree(arguments.home / folder.name, folder, dirs_exist_ok=True)
        try:
            measure(arguments.messages, Installed(home, cwd))
        finally:
            launch.stop(home)


if __name__ == "__main__":
    main()
