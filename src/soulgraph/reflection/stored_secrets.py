"""Removal of secrets that were stored under earlier redaction rules, by applying the current rules."""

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
_ACTION_TEXTS = ("command", "old", "new", "error")

type Changes = dict[str, dict[str, dict[str, Any]]]  # new properties, by label and id


@dataclass
class _Secrets:
    """The secrets found in episodes and actions, and the changes that remove them."""

    changes: Changes = field(default_factory=lambda: defaultdict(dict))
    values: set[str] = field(default_factory=set)  # what was taken out, in lower case
    sessions: set[str] = field(default_factory=set)

    def note(self, label: str, key: str, session: str | None, before: str, after: str, fields: dict[str, Any]) -> None:
        self.changes[label][key] = fields
        self.values |= {token.lower() for token in _TOKEN.findall(before) if token not in after}
        if session:
            self.sessions.add(session)


def erase(store: Store) -> bool:
    """Redact the stored secrets, and return whether there were any.

    If there were, a forget plan is left pending, with which `pipelines.finish_forgetting` clears them from the disk.
    """
    said = _in_conversations(store)
    derived, entities = _in_derived(store, _pattern(said.values - _still_said(store, said)))
    if not (said.changes or derived or entities):
        return False
    with store.writing():
        digests = {key: dict.fromkeys(["digest", "digest_format"]) for key in derived.pop("Session", ())}
        plan = ForgetPlan(
            [],
            sessions=sorted(said.sessions),
            changed=[*derived.get("Item", ()), *said.changes.get("Item", ())],
            others={"Entity": entities},
            emptied={"Session": digests},
        )
        forgetting.begin(store, plan)
        # Conversations are changed last. If the process is killed, a rerun needs them to find the secret values.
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
    """Find the secrets in episodes and actions."""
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
    """Return a regex that matches any of these strings, longest first, or None if there are none."""
    return re.compile("|".join(map(re.escape, sorted(values, key=len, reverse=True))), re.I) if values else None


def _still_said(store: Store, found: _Secrets) -> set[str]:
    """Return the removed values that some message still contains after redaction, and that so are not secrets.

    They exist because redacting a command that writes to `.env` removes its harmless words too.
    """
    if not found.values:
        return set()
    changed = found.changes.get("Item", {})
    kept = (changed[one.id]["content"] if one.id in changed else one.text for one in _episodes(store))
    return found.values.intersection(token for text in kept for token in _TOKEN.findall(text.lower()))


def _in_derived(store: Store, values: re.Pattern[str] | None) -> tuple[Changes, list[str]]:
    """Return the changes that redact derived items, and the ids of the entities that are named after a secret.

    A quote may lack the key name by which redaction recognises a secret, so the known `values` are searched for too.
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
    """Apply `cleaned` to a property's value or, if the value is JSON, to the strings inside it."""

    def clean_json(part: Any) -> Any:
        if isinstance(part, dict):
            return {key: inner if key in texts.OWN_FIELDS else clean_json(inner) for key, inner in part.items()}
        if isinstance(part, list):
            return list(map(clean_json, part))
        return cleaned(part) if isinstance(part, str) else part

    if name not in texts.JSON_FIELDS:
        return cleaned(value)
    before = orjson.loads(value)
    after = clean_json(before)
    return value if after == before else orjson.dumps(after).decode()
