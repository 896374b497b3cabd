"""Labelled turns for the detector, read by soulgraph's own importer into a throw-away home.

A data folder holds a tar archive of transcripts, `prompts.jsonl`, and `rules.jsonl`: each project's rules with the
prompts that are their evidence. It may hold `labels.jsonl`, which marks corrections and decisions, and `extra.jsonl`:
labelled prompts that have no transcripts. docs/principles.md names the sources.
"""

import json
import tarfile
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import cycle
from pathlib import Path

from soulgraph.agents.common import pastes
from soulgraph.config.settings import load_settings
from soulgraph.core.messages import Message, Place
from soulgraph.core.paths import Home
from soulgraph.daemon.app import App
from soulgraph.demo.scratch_home import move_home
from soulgraph.graph import episodes
from soulgraph.reflection.signals.exchanges import PromptInContext, prompts_affected_by
from soulgraph.reflection.signals.features import DetectorInput
from soulgraph.store.store import Store

WRITTEN = "model-written"
# What the agent said before a model-written example.
REPLIES = {
    "done": ("Fixed. It should work now.", "Done, and the tests pass.", "Updated the handler. Try it again."),
    "did": ("I added it and updated the imports.", "The module has the new function.", "Now I'll apply the change."),
    "told": ("The cause is the cache, which never expires.", "It is only called from one place."),
    "asks": ("Should I add that too?", "Have you changed the config?", "Do you want a flag for it?"),
    "none": ("",),
    "own": ("",),  # the line has its own
}


@dataclass(frozen=True)
class Example:
    project: str
    turn: DetectorInput
    category: str | None  # None unless it is a correction
    rule: str | None
    exchange: PromptInContext | None = None
    is_extra: bool = False
    is_labelled: bool = True  # if not, all that is known is whether it is evidence for a rule
    decides: bool = False

    @property
    def is_evidence(self) -> bool:
        return bool(self.rule)


def rows(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().split("\n") if line] if path.exists() else []


@contextmanager
def scratch_app() -> Iterator[tuple[App, Path]]:
    with tempfile.TemporaryDirectory(prefix="sg") as folder:
        move_home(Path(folder))
        app = App(Home(), load_settings(Home()))
        try:
            yield app, Path(folder)
        finally:
            app.close()


def load(app: App, scratch: Path, data: Path) -> list[Example]:
    """Import the labelled prompts, and return them in their surroundings."""
    (archive,) = data.glob("*.tar*")
    with tarfile.open(archive) as tar:
        tar.extractall(scratch / "transcripts", filter="data")
    app.send("import", paths=[str(scratch / "transcripts")], wait=False)
    extra = rows(data / "extra.jsonl")
    app.store.add(message for row in extra for message in _messages(row))
    labels = {row["id"]: {} for row in rows(data / "prompts.jsonl")}
    labels |= {row["id"]: row for row in rows(data / "labels.jsonl") + extra}
    evidence = {key: rule["text"] for rule in rows(data / "rules.jsonl") for key in rule["evidence"]}
    return [
        Example(
            one.episode.project or "",
            one.turn,
            label.get("category"),
            evidence.get(one.episode.source_id) or label.get("rule"),
            one,
            is_extra="text" in label,
            is_labelled=bool(label),
            decides=label.get("decision", False),
        )
        for one in exchanges(app.store)
        if (label := labels.get(one.episode.source_id)) is not None
    ]


def load_all(folders: Iterable[Path]) -> list[Example]:
    found = written()
    for folder in folders:
        with scratch_app() as (app, scratch):
            found += load(app, scratch, folder)
    return found


def exchanges(store: Store) -> list[PromptInContext]:
    return prompts_affected_by(store.graph, episodes.select(store.graph))


def _messages(row: dict) -> Iterator[Message]:
    at, place = datetime.fromisoformat(row["time"]).timestamp(), Place(row["project"])
    if row["before"]:
        key = f"before {row['id']}"
        yield Message(key, key, row["session"], place, at - 0.01, "assistant", row["before"], "messages", "reply")
    text, pasted = pastes.split(row["text"])
    details = {"via": row["via"], "interrupted": row["interrupted"], "pasted": pasted}
    yield Message(row["id"], row["id"], row["session"], place, at, "user", text, "messages", **details)


def written() -> list[Example]:
    found, category, replies = [], "none", cycle([""])
    for number, line in enumerate(Path(__file__).with_name("examples.txt").read_text().splitlines()):
        if line.startswith("## "):
            _, category, before = line.split()
            replies = cycle(REPLIES[before])
        elif line and not line.startswith("#"):
            own, _, line = line.rpartition(" => ")
            reply = own or next(replies)
            earlier, pause = "go on" if reply else "", 400 if number % 2 else 60
            turn = DetectorInput(line.lstrip("*+"), reply, earlier, pause)
            turn = replace(turn, edited=bool(turn.reply_cues & {"reports_edit", "claims_done"}))
            rule, kind = line if line[0] == "*" else None, None if category == "none" else category
            found.append(Example(WRITTEN, turn, kind, rule, decides=line[0] == "+"))
    return found
