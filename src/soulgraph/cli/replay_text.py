"""How a replay is printed."""

from collections import Counter
from collections.abc import Iterator

from soulgraph.cli.common import count, local_day, one_line
from soulgraph.protocol.results.guards import Replay, ReplayedGuard

_DELIVERY_LABELS = {
    "guard": "by its guard",
    "reminder": "by a reminder",
    "prompt": "with the prompt before",
    "session start": "from the session's start only",
}


def guard_lines(guard: ReplayedGuard, most: int = 20) -> Iterator[str]:
    """Yield a guard and its replay, as shown before the person accepts it."""
    where = "/".join(filter(None, [guard["project"] or "every project", guard["directory"]]))
    source = f", from {guard['file']}" if guard.get("file") else ""
    # Nothing is clipped, since the person accepts all of it, and someone else may have written it.
    yield one_line(f"Rule ({where}{source}): {guard['rule']}", 2000)
    yield from (f"  {one_line(line, len(line))}" for line in guard["guard"].splitlines())
    yield from stop_lines(guard["replay"], most)


def stop_lines(result: Replay, most: int) -> Iterator[str]:
    """Yield the past tool calls that a guard would have stopped, latest first. Identical ones are shown once."""
    stops = result["stops"]
    yield f"It would have stepped in {count(len(stops), 'time')} in {count(result['calls'], 'past tool call')}."
    times = Counter(stop["what"] for stop in reversed(stops))
    last = {stop["what"]: stop for stop in stops}
    for what, number in list(times.items())[:most]:
        when = f"{local_day(last[what]['time'])} {last[what]['project'] or ''}"
        line = one_line(f"{when}: {what}", 150)
        yield f"  {line} (×{number})" if number > 1 else f"  {line}"
    if len(times) > most:
        yield f"  and {len(times) - most} more: `soulgraph replay {result['id']}` lists all"


def repeat_lines(result: Replay, most: int) -> Iterator[str]:
    """Yield the times that the person repeated a rule, and how the agent would have been given it beforehand."""
    repeats = result["repeats"]
    ways = Counter(repeat["in_time"] for repeat in repeats)
    in_time = ", ".join(f"{ways[way]} {words}" for way, words in _DELIVERY_LABELS.items() if ways[way])
    yield f"You said it again {count(len(repeats), 'time')}. In time for: {in_time or 'none'}."
    for repeat in repeats[-most:]:
        how = _DELIVERY_LABELS.get(repeat["in_time"] or "", "missed")
        yield f'  {local_day(repeat["time"])} "{one_line(repeat["text"], 70)}": {how}'
