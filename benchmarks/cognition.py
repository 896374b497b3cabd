"""Replay transcripts through the scheduler, or time a meditation or a handoff note against the history behind it.

    uv run python benchmarks/cognition.py replay FOLDER --start 2026-04-29 [--days 31] [--show]
    uv run python benchmarks/cognition.py growth FOLDER [--messages 2000]
    uv run python benchmarks/cognition.py handoff FOLDER [--messages 2000]

FOLDER holds transcripts, or anything else that `soulgraph import` reads.
"""

import argparse
import re
import statistics
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import date, timedelta
from datetime import time as clock
from pathlib import Path

from soulgraph.cognition import briefs
from soulgraph.cognition.meditation import insights
from soulgraph.cognition.recap import handoff
from soulgraph.config.sections import IngestSettings
from soulgraph.config.settings import load_settings
from soulgraph.core import days
from soulgraph.core.items import Meditation
from soulgraph.core.paths import Home
from soulgraph.daemon import pipelines
from soulgraph.daemon.app import App
from soulgraph.daemon.scheduler import Scheduler
from soulgraph.graph import items
from soulgraph.ingest.collector import Collector
from soulgraph.protocol.calls import Call

TICKS = (clock(2, 31), clock(12, 0), clock(17, 1), clock(23, 59))


def read(folder):
    messages, actions = {}, {}

    def call(op, **args):
        if op == "store_id":
            return "none"
        messages.update((one.key, one) for one in args.get("messages", ()))
        actions.update((one.key, one) for one in args.get("actions", ()))
        return {"episodes": 0, "actions": 0}

    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        Collector(Home(scratch), IngestSettings(), Call(call)).collect([folder])
    return sorted(messages.values(), key=lambda one: one.at), list(actions.values())


@contextmanager
def scratch_app():
    with tempfile.TemporaryDirectory(prefix="sg") as scratch:
        app = App(Home(scratch), load_settings(Home(scratch)))
        try:
            yield app
        finally:
            app.close()


def unresolved(store, item):
    """Citations, in the text or as evidence, that lead to no stored item."""
    cited = {one.id[: briefs.SHORT] for one in items.by_id(store.graph, item.citations.values())}
    return (
        len(set(briefs.citations(item.text)) - cited) + len(item.sources) - len(items.by_id(store.graph, item.sources))
    )


def replay(arguments):
    messages, actions = read(arguments.folder)
    ends = {message.session: message.at for message in messages}
    with scratch_app() as app:
        store, fed = app.store, 0.0
        store.index.embedder.fetch()
        store.clock = lambda: days.instant(arguments.start)
        app.send("add_starters")
        for day in (arguments.start + timedelta(days=n) for n in range(arguments.days + 1)):
            for now in (days.instant(day, tick) for tick in TICKS):
                store.clock = lambda now=now: now
                store.add((m for m in messages if fed <= m.at < now), (a for a in actions if fed <= a.at < now))
                for session in (key for key, at in ends.items() if max(fed, now - days.DAY) <= at < now):
                    handoff.record_end(store, session)
                fed = now
                assert not pipelines.reflect(store)
                store.cached(Scheduler).tick()
        insights, seeds = items.select(store.graph, "insight"), items.select(store.graph, "seed")
        meditations = [one for one in insights if isinstance(one, Meditation)]
        if arguments.show:
            for item in (*insights, *seeds):
                print(f"--- {type(item).__name__}, {days.format_minute(item.at)}\n{item.text}\n")
            for name in ("STATE", "FRAMEWORKS", "SHADOW", "STORY", "CORRECTIONS"):
                print(app.send("soul_read", file=name)["text"])
        words = [len(one.text.split()) for one in meditations]
        busy = [
            n for n, one in zip(words, meditations, strict=True) if int(re.search(r"(\d+) prompt", one.text)[1]) >= 20
        ]
        print(f"{len(meditations)} meditations of {min(words)} to {max(words)} words", end="; ")
        print(f"on the {len(busy)} days with 20 prompts or more, {min(busy, default=0)} to {max(busy, default=0)}")
        print(f"{len(insights) - len(meditations)} handoff notes, {len(seeds)} seeds")
        total = sum(len(briefs.citations(one.text)) for one in (*insights, *seeds))
        print(f"{total} citations, {sum(unresolved(store, one) for one in (*insights, *seeds))} unresolved")
        print("frameworks:", dict(Counter(one["stage"] for one in app.send("frameworks"))))


def moved(entry, copy, seconds):
    return replace(entry, key=f"{copy}/{entry.key}", session=f"{copy}/{entry.session}", at=entry.at - copy * seconds)


def growth(arguments):
    messages, actions = read(arguments.folder)
    ((day, _),) = Counter(days.local_date(one.at) for one in messages if one.role == "user").most_common(1)
    messages = [one for one in messages if one.at < days.bounds(day)[1]][-arguments.messages :]
    actions = [one for one in actions if messages[0].at <= one.at <= messages[-1].at]
    span = messages[-1].at - messages[0].at + 30 * days.DAY
    with scratch_app() as small, scratch_app() as large:
        stores = {1: small.store, 10: large.store}
        for copies, store in stores.items():
            for copy in reversed(range(copies)):
                store.add((moved(one, copy, span) for one in messages), (moved(one, copy, span) for one in actions))
            for step in pipelines.REFLECTION:  # without the vectors, which a meditation does not use
                step(store)
        seconds = {copies: [] for copies in stores}
        for _ in range(9):
            for copies, store in stores.items():
                start = time.perf_counter()
                (insight,) = insights.meditate(store, day)
                seconds[copies].append(time.perf_counter() - start)
                store.remove([insight.id])
    small, large = map(statistics.median, seconds.values())
    print(f"{day}: {small * 1000:.0f} ms with {len(messages):,} episodes, {large * 1000:.0f} ms with ten times as many")
    print(f"ratio {large / small:.2f}")


def handoff_growth(arguments):
    """Time "where was I?" after one session made of the latest messages, and after one with ten copies of them."""
    messages, actions = read(arguments.folder)
    messages = [one for one in messages if not one.thread][-arguments.messages :]
    actions = [one for one in actions if messages[0].at <= one.at <= messages[-1].at]
    span = messages[-1].at - messages[0].at + 60
    with scratch_app() as small, scratch_app() as large:
        stores = {1: small.store, 10: large.store}
        for copies, store in stores.items():
            for copy in reversed(range(copies)):
                store.add(
                    (replace(moved(one, copy, span), session="s", place=messages[-1].place) for one in messages),
                    (replace(moved(one, copy, span), session="s") for one in actions),
                )
        seconds = {copies: [] for copies in stores}
        for _ in range(25):
            for copies, store in stores.items():
                start = time.perf_counter()
                assert handoff.latest(store, store.projects.find(messages[-1].place).id, None)
                seconds[copies].append(time.perf_counter() - start)
    small, large = map(statistics.median, seconds.values())
    print(f"{small * 1000:.0f} ms with {len(messages):,} messages and {len(actions):,} tool calls", end=", ")
    print(f"{large * 1000:.0f} ms with ten times as many\nratio {large / small:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["replay", "growth", "handoff"])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--start", type=date.fromisoformat, help="the first day replayed; all before it is history")
    parser.add_argument("--days", type=int, default=31)
    parser.add_argument("--show", action="store_true", help="print every text")
    parser.add_argument("--messages", type=int, default=2000, help="the smaller history")
    arguments = parser.parse_args()
    if arguments.what == "replay" and not arguments.start:
        parser.error("replay needs --start")
    {"replay": replay, "growth": growth, "handoff": handoff_growth}[arguments.what](arguments)


if __name__ == "__main__":
    main()
