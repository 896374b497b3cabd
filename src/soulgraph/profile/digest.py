"""Session digests: ids, times, counts and tags, so that a profile need not read any conversation again.

A prompt's tags tell what it says (`verb:fix`, `asks:commit`, `in:English`), how it was said (`blunt`, `yes`, `no`,
`cut_in`, `refusal`, `command`), and what the agent did since the prompt before it (`after:plan`, `offer:commit`).
"""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

import orjson

from soulgraph.core import progress
from soulgraph.core.items import Episode
from soulgraph.graph import profile as nodes
from soulgraph.profile import habits, lexicon
from soulgraph.store.cached import Cached
from soulgraph.store.store import CURSOR, Store
from soulgraph.text.phrases import CONCEDES, DONE, NO, YES
from soulgraph.text.sentences import is_document, prose, word_count

FORMAT = 2  # raise it when the tags or their patterns change, and every session is read again
POSITION = CURSOR + "profile"
SESSIONS_A_QUERY = 10  # a long session has thousands of records
LONG_REPLY_WORDS = 300
LONG_RUN_CALLS = 15
RECOMMENDED = "(Recommended)"  # how Claude Code marks the option that it would take

type Row = dict[str, Any]


def refresh(store: Store, quiet_since: float = math.inf) -> None:
    """Bring the digests up to date, except those of sessions that went on after `quiet_since`.

    Hold `store.reflecting`.
    """
    store.cached(SessionIndex)
    last = store.graph.last_seq
    nodes.drop_digests(store.graph, nodes.sessions_written(store.graph, store.state.get(POSITION, 0), last))
    store.state.set(POSITION, last)
    due = nodes.undigested(store.graph, FORMAT, min(quiet_since, 1e18))
    for number, names in enumerate(batched(due, SESSIONS_A_QUERY)):
        progress.report("Summing up sessions", number * SESSIONS_A_QUERY, len(due))
        store.give_way()
        calls = nodes.calls(store.graph, names)
        digests = {
            node: orjson.dumps(digest(records)).decode()
            for name, said in nodes.conversations(store.graph, names).items()
            for node, records in _by_node(said, calls.get(name, [])).items()
        }
        nodes.write_digests(store.graph, digests, FORMAT)


class SessionIndex(Cached):
    """Makes sure, once, that the database has the index that digests are looked up by."""

    def __init__(self, store: Store) -> None:
        store.graph.ensure_index("Session", "session")


def _by_node(said: list[Row], calls: list[Row]) -> dict[str, list[Row]]:
    """Group a session's records by its nodes, one for each project. A call goes with the message before it."""
    records = defaultdict(list)
    times = [message["at"] for message in said]
    for message in said:
        records[message["node"]].append(message)
    for call in calls:
        records[said[max(0, bisect_right(times, call["at"]) - 1)]["node"]].append(call)
    return {node: sorted(rows, key=lambda row: row["at"]) for node, rows in records.items()}


def digest(records: Sequence[Row]) -> dict[str, Any]:
    """Sum up a session's messages and tool calls, oldest first.

    The rows of the result are read back by position, as `history.Prompt`, `history.Plan` and `history.Choice`.
    """
    prompts: list[list[Any]] = []
    plans, choices = [], []
    counts: Counter[str] = Counter()
    verdicts = {row["at"]: row["outcome"] for row in records if row.get("tool") == "ExitPlanMode"}
    turn: list[Row] = []  # what the agent did since the last prompt
    offered = 0  # options that the agent recommended in its last question
    for row in records:
        if "tool" in row:
            counts.update(_counter_names(row))
            turn.append(row)
        elif row["role"] == "assistant":
            turn.append(row)
            if row["via"] == "plan":
                plans.append([row["id"], row["at"], *plan_marks(row["text"]), verdicts.get(row["at"], "unknown")])
            elif row["via"] == "question":
                offered = row["text"].count(RECOMMENDED)
        elif row["role"] == "user" and row["via"] == "answer":
            if offered:
                choices.append([row["id"], offered, min(offered, row["text"].count(RECOMMENDED))])
            offered = 0
        elif row["role"] == "user" and row["via"] != "saved":
            words = prose(_own_words(row))
            tags = [*_prompt_tags(row, words), *_turn_tags(turn)]
            prompts.append([row["id"], row["at"], word_count(words), " ".join(tags)])
            turn = []
    return {"prompts": prompts, "plans": plans, "choices": choices, "counts": counts}


def plan_marks(text: str) -> tuple[int, bool, bool]:
    """Return a plan's length in words, and whether it has sections on what is out of scope and on verification."""
    lower = text.lower()
    return word_count(text), bool(lexicon.OUT_OF_SCOPE.search(lower)), bool(lexicon.VERIFICATION.search(lower))


def _own_words(row: Row) -> str:
    edges = row["pasted"] or ()
    spans = tuple(zip(edges[::2], edges[1::2], strict=True))
    return Episode(id=row["id"], group="raw", text=row["text"], at=row["at"], role="user", pasted=spans).own_words


def _prompt_tags(row: Row, words: str) -> Iterator[str]:
    """Yield the tags for what a prompt says, and how."""
    lower = words.lower()
    if language := lexicon.language(lower):
        yield "in:" + language.replace(" ", "_")
    if not is_document(words):  # the instructions in a ticket or a template are not the person's habits
        yield from (f"verb:{verb}" for verb in dict.fromkeys(lexicon.STEERING_VERB.findall(lower)))
        yield from (f"asks:{name}" for name in habits.asked(lower))
    marks = {
        "blunt": lexicon.BLUNT.search(lower),
        "yes": YES.match(lower),
        "no": NO.match(lower),
        "cut_in": row["interrupted"],
        "refusal": row["via"] == "rejection",
        "command": row["via"] == "command",
    }
    yield from (name for name, holds in marks.items() if holds)


def _turn_tags(turn: Sequence[Row]) -> Iterator[str]:
    """Yield the tags for what the agent did in the turn before a prompt."""
    calls = [row for row in turn if "tool" in row and not row["tool"].startswith("User")]
    said = [row for row in turn if "tool" not in row]
    kinds = [lexicon.TOOL_KINDS.get(call["tool"]) for call in calls]
    edits = [n for n, kind in enumerate(kinds) if kind == "Edits" and _is_code(calls[n])]
    commands = [(n, call) for n, call in enumerate(calls) if call["tool"] == "Bash" and call["command"]]
    checked = edits and any(n > edits[-1] and lexicon.CHECK.search(call["command"]) for n, call in commands)
    last = said[-1]["text"].lower().replace("’", "'") if said else ""
    marks = {
        "unchecked": edits and not checked,
        "checked": checked,
        "failed": commands and commands[-1][1]["outcome"] == "failed",
        "shipped": any(lexicon.SHIPS.search(call["command"]) for _, call in commands),
        "delegated": "Sub-agents" in kinds,
        "long_run": len(calls) >= LONG_RUN_CALLS,
        "talk": said and not calls,
        "plan": any(row["via"] == "plan" for row in said),
        "done": DONE.search(last[:300]),
        "apology": said and CONCEDES.search(said[0]["text"][:200].lower()),
        "question": last.rstrip("*_ \n").endswith(("?", "？")),
        "long_reply": len(last) > 2 * LONG_REPLY_WORDS and word_count(last) >= LONG_REPLY_WORDS,
    }
    yield from (f"after:{name}" for name, holds in marks.items() if holds)
    if offer := lexicon.offer(last):
        yield f"offer:{offer}"


def _file_type(call: Row) -> str | None:
    return lexicon.FILE_TYPES.get((call["path"] or "").rpartition(".")[2].lower())


def _is_code(call: Row) -> bool:
    return call["outcome"] in ("ok", "unknown") and _file_type(call) != "Markdown"


def _counter_names(call: Row) -> Iterator[str]:
    """Yield the names of the counters that a tool call adds to."""
    command = call["command"] or ""
    if call["tool"] == "UserCommand":
        yield f"slash:{command[:60]}"
    elif call["tool"] != "UserShell":
        kind = lexicon.TOOL_KINDS.get(call["tool"], "Other tools")
        yield f"call:{kind}"
        if call["outcome"] == "rejected":
            yield f"refused:{kind}"
        elif kind == "Edits" and (file_type := _file_type(call)):
            yield f"file:{file_type}"
        elif call["tool"] == "Bash" and call["outcome"] == "ok":
            yield from {f"check:{name}" for name in lexicon.CHECK.findall(command) if "--filter" not in name}
