"""Applies today's redaction to what was stored under earlier rules."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from typing import Any

import orjson

from soulgraph.core import progress
from soulgraph.core.items import Episode
from soulgraph.graph import actions, episodes, items, texts
from soulgraph.graph.nodes import to_node
from soulgraph.ingest.privacy import clean_action
from soulgraph.ingest.redact import SECRET, redact, redact_with_spans
from soulgraph.store import forgetting
from soulgraph.store.forget_plan import ForgetPlan
from soulgraph.store.store import Store

_TOKEN = re.compile(r"""[^\s"'`<>=:,;()]{6,}""")  # what may be a value, as in KEY="value"
_ACTION_TEXTS = ("command", "old", "new")

type Changes = dict[str, dict[str, dict[str, Any]]]  # new properties, by label and id


@dataclass
class _Secrets:
    changes: Changes = field(default_factory=lambda: defaultdict(dict))
    values: set[str] = field(default_factory=set)  # what was taken out, in lower case
    sessions: set[str] = field(default_factory=set)

    def note(self, label: str, key: str, session: str | None, before: str, after: str, fields: dict[str, Any]) -> None:
        self.changes[label][key] = fields
        self.values |= {token.lower() for token in _TOKEN.findall(before) if token not in after}
        self.sessions |= {session} if session else set()


def erase(store: Store) -> bool:
    """Returns whether there were any. If so, it leaves a plan with which `finish_forgetting` clears the disk."""
    said = _in_conversations(store)
    derived, entities = _in_derived(store, _pattern(said.values - _still_said(store, said)))
    if not (said.changes or derived or entities):
        return False
    with store.writing():
        digests = {key: dict.fromkeys(["digest", "digest_format"]) for key in derived.pop("Session", ())}
        plan = ForgetPlan([], sessions=sorted(said.sessions), others={"Entity": entities}, emptied={"Session": digests})
        forgetting.begin(store, plan)
        # The conversations go last: after a kill, only they tell which values to look for in the rest.
        for label, changes in (*derived.items(), *said.changes.items()):
            texts.change(store.graph, label, changes)
        store.reload()
    return True


def _episodes(store: Store) -> Iterator[Episode]:
    position = 0
    while batch := episodes.only_episodes(items.since(store.graph, position, 2000, ["episode"])):
        yield from batch
        position = batch[-1].seq
        progress.report("Looking for secrets", position, store.graph.last_seq)


def _in_conversations(store: Store) -> _Secrets:
    found = _Secrets()
    for episode in _episodes(store):
        text, pasted = redact_with_spans(episode.text, episode.pasted)
        if text != episode.text:
            node = to_node(Episode(id=episode.id, group=episode.group, at=episode.at, text=text, pasted=pasted))
            fields = {name: node.get(name) for name in ("content", "name", "pasted")}
            found.note("Item", episode.id, episode.session, episode.text, text, fields)
    for action in (action for batch in actions.batches(store.graph) for action in batch):
        if (cleaned := clean_action(action)) != action:
            before, after = (" ".join(asdict(one)[name] or "" for name in _ACTION_TEXTS) for one in (action, cleaned))
            fields = {name: getattr(cleaned, name) for name in _ACTION_TEXTS} | {"name": actions.caption(cleaned)}
            found.note("Action", action.id, action.session, before, after, fields)
    return found


def _pattern(values: set[str]) -> re.Pattern[str] | None:
    return re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))), re.I) if values else None


def _still_said(store: Store, found: _Secrets) -> set[str]:
    """A command that writes to `.env` loses its harmless words too. Those that a message has are no secrets."""
    changed = found.changes.get("Item", {})
    kept = (changed[one.id]["content"] if one.id in changed else one.text for one in _episodes(store))
    return (
        found.values.intersection(token for text in kept for token in _TOKEN.findall(text.lower()))
        if found.values
        else set()
    )


def _in_derived(store: Store, values: re.Pattern[str] | None) -> tuple[Changes, list[str]]:
    """A quote may have lost the name beside its secret, so the values themselves are looked for too.

    Also returns the ids of the entities that are named after one.
    """

    def cleaned(text: str) -> str:
        return values.sub(SECRET, redact(text)) if values else redact(text)

    changes: Changes = defaultdict(dict)
    entities = []
    for label, key, fields in texts.holders(store.graph, conversations=False):
        new = {name: _cleaned_field(name, value, cleaned) for name, value in fields.items()}
        if label == "Entity" and new.get("name") != fields.get("name"):
            entities.append(key)
        elif differing := {name: value for name, value in new.items() if value != fields[name]}:
            changes[label][key] = differing
    return changes, entities


def _cleaned_field(name: str, value: str, cleaned: Callable[[str], str]) -> str:
    def within(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: inner if key in texts.OWN_FIELDS else within(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return list(map(within, part))
        return cleaned(part) if isinstance(part, str) else part

    if name not in texts.JSON_FIELDS:
        return cleaned(value)
    after = within(before := orjson.loads(value))
    return value if after == before else orjson.dumps(after).decode()
