"""Every prompt that the profile covers, from the digests, with the stance that its signals give it.

Digests hold nothing that a model's reading changes: signals and findings are joined to them at each load.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import orjson

from soulgraph.graph import profile as nodes
from soulgraph.profile import digest
from soulgraph.reflection.findings import Correction, Findings
from soulgraph.reflection.signals import step as signals
from soulgraph.reflection.signals.marks import CorrectionMarks
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

type Stance = Literal["opening", "approval", "open", "implicit", "neutral"]

APPROVING = ("approval", "gratitude", "success")
PUSHING_BACK = ("correction", "rejection", "rephrasing", "edit")
PUSHBACK = ("open", "implicit")
_ACCEPTING = frozenset(("asks:commit", "asks:pull_request"))  # asking for a commit accepts the work
_OPEN_MARKS = frozenset(("blunt", "cut_in", "refusal"))  # these tags make a pushback "open", not "implicit"


@dataclass(slots=True)
class Prompt:
    """One prompt from a digest, with what its signals say about it."""

    id: str
    at: float
    words: int
    tags: list[str]
    session: int
    project_id: str | None
    stance: Stance = "neutral"
    is_judged: bool = False  # a model or the person, and not the detector, said whether it is a correction
    category: str | None = None  # of its correction, if a model or the person gave one
    confidence: float = 0  # in that correction
    cost: int | None = None  # for a pushback: the prompts from it to the next approval, if one came
    settled_by: str | None = None  # the id of that approval


class Plan(NamedTuple):
    id: str
    at: float
    words: int
    out_of_scope: bool
    verification: bool
    outcome: str


class Choice(NamedTuple):
    """An answer to questions in which the agent recommended an option."""

    id: str
    offered: int
    taken: int
    session: int


@dataclass
class History:
    """The prompts, plans, choices and tool counts of all the sessions that a profile covers."""

    sessions: int = 0
    prompts: list[Prompt] = field(default_factory=list)  # oldest first
    tagged: dict[str, list[Prompt]] = field(default_factory=lambda: defaultdict(list))
    plans: list[Plan] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    counts: dict[str | None, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by project

    def under(self, prefix: str) -> dict[str, list[Prompt]]:
        """The prompts that carry each tag of one family, such as `verb`."""
        start = f"{prefix}:"
        return {tag.removeprefix(start): found for tag, found in sorted(self.tagged.items()) if tag.startswith(start)}

    def total(self, prefix: str) -> dict[str, int]:
        """Sum the counters of one family, such as `call`, over all projects."""
        return ranked(sum(self.counts.values(), Counter[str]()), prefix)


def ranked(counts: Counter[str], prefix: str = "") -> dict[str, int]:
    """The counts of one family, largest first."""
    start = f"{prefix}:" if prefix else ""
    order = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    return {name.removeprefix(start): count for name, count in order if name.startswith(start)}


def covers(store: Store, scope: str | None, project_id: str | None) -> bool:
    """Whether the profile of `scope` includes a project. The scope None includes all but the isolated ones."""
    if scope:
        return project_id == scope
    return Visibility.shared(store).sees(project_id)


def load(store: Store, scope: str | None) -> History:
    """Bring the signals and the digests up to date, and join them."""
    with store.reflecting:
        signals.run(store)
        digest.refresh(store)
        digests = list(nodes.digests(store.graph))
    approving = {episode_id for episode_id, _ in nodes.signal_data(store.graph, APPROVING)}
    corrections = store.cached(Findings).of_type(Correction)
    categories = {key: one.category for one in corrections for key in one.sources}
    marks = store.cached(CorrectionMarks).by_episode
    judged = nodes.read_prompts(store.graph) | categories.keys() | marks.keys()
    pushing: dict[str, dict[str, str]] = defaultdict(dict)
    for episode_id, data in nodes.signal_data(store.graph, PUSHING_BACK):
        signal = orjson.loads(data)
        if signal["type"] == "correction":
            marked = marks[episode_id].category if episode_id in marks else None
            pushing[episode_id] |= signal | {"category": marked or categories.get(episode_id)}
        elif signal["type"] != "rephrasing" or episode_id not in judged:  # a judgement overrules a detected rephrasing
            pushing.setdefault(episode_id, {})
    history = History()
    for project_id, text in digests:
        if not covers(store, scope, project_id):
            continue
        session = orjson.loads(text)
        if not session["prompts"]:
            continue
        history.sessions += 1
        number = history.sessions
        prompts = [
            Prompt(key, at, words, tags.split(), number, project_id) for key, at, words, tags in session["prompts"]
        ]
        prompts[0].stance = "opening"
        for prompt in prompts[1:]:
            prompt.is_judged = prompt.id in judged
            if prompt.id in pushing:
                prompt.stance = "implicit" if _OPEN_MARKS.isdisjoint(prompt.tags) else "open"
                prompt.category = pushing[prompt.id].get("category")
                prompt.confidence = float(pushing[prompt.id].get("confidence", 0))
            elif prompt.id in approving or not _ACCEPTING.isdisjoint(prompt.tags):
                prompt.stance = "approval"
        _count_recovery(prompts)
        history.prompts += prompts
        history.plans += [Plan(*plan) for plan in session["plans"]]
        history.choices += [Choice(key, offered, taken, number) for key, offered, taken in session["choices"]]
        history.counts[project_id].update(session["counts"])
    history.prompts.sort(key=lambda prompt: prompt.at)
    history.plans.sort(key=lambda plan: plan.at)
    for prompt in history.prompts:
        for tag in prompt.tags:
            history.tagged[tag].append(prompt)
    return history


def _count_recovery(prompts: list[Prompt]) -> None:
    """Set `cost` and `settled_by` on each pushback of a session that an approval follows."""
    approval = None
    for position in reversed(range(len(prompts))):
        prompt = prompts[position]
        if prompt.stance == "approval":
            approval = position
        elif prompt.stance in PUSHBACK and approval is not None:
            prompt.cost, prompt.settled_by = approval - position, prompts[approval].id
