"""Demands: the things that a turn asks of the agent's way of working. Principles are made of them."""

import zlib
from dataclasses import asdict, dataclass, fields, replace
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from soulgraph.graph.model import Item, Project, make_id
from soulgraph.reflection.signals import cues
from soulgraph.reflection.signals.detector import CORRECTION, Judgement
from soulgraph.reflection.signals.exchanges import Exchange
from soulgraph.reflection.signals.features import Turn
from soulgraph.reflection.signals.instructions import (
    INSTRUCTIVE,
    UNSPOKEN,
    Form,
    Instruction,
    is_temporary,
    stands_alone,
    tidy,
)
from soulgraph.reflection.signals.model import signal_of
from soulgraph.reflection.signals.prose import is_document, length
from soulgraph.reflection.signals.subjects import ROUTINE, mass, subjects

DOUBTFUL = 0.2  # a turn that might be a correction can still join others that clearly are
SHORT = 30  # words: a correction no longer than this is about one thing
BRIEF = 14  # words: one this short has no room for anything but its point
_MOST = 5  # demands from one prompt
_TEMPLATE_WORDS = 40  # nobody types this much twice alike
_SKETCH = 12


@dataclass(frozen=True, slots=True, kw_only=True)
class Demand:
    id: str = ""
    episode: str | None = None
    at: float = 0
    session: str | None = None
    project_id: str | None = None
    text: str  # as an instruction, where the person gave one
    about: str = ""  # the whole of a short correction, when that says more than `text`
    form: Form = "standing"
    alone: bool = True
    correction: float = 0
    lasting: float = 1
    edit: bool = False  # shown by a change to the code, and so not in the words of the person
    changes_mind: bool = False
    scope: Literal["directory", "project", "global"] | None = None
    directory: str | None = None  # named in the text, or else where the session was
    echoes: tuple[str, ...] = ()  # its terms that the agent had just used
    names: tuple[str, ...] = ()  # its terms that only name the project
    task: tuple[str, ...] = ()  # terms of the request that drew the correction
    copy: str = ""  # equal for the same turn in a forked session
    sketch: tuple[int, ...] = ()  # of a long prompt: similar for prompts filled in from one template
    group: str = ""  # the id of the principle that it speaks for, whether or not there is one yet

    @property
    def corrects(self) -> bool:
        return self.correction >= CORRECTION

    @property
    def terms(self) -> frozenset[str]:
        return subjects(self.about or self.text).difference(self.names)

    @property
    def is_complaint(self) -> bool:
        """A short answer to something that the agent did, which may be worded in any way."""
        return bool(self.about) and self.form != "standing"

    @property
    def strength(self) -> float:
        """How sure it is that this is a correction or a rule, rather than a task or a question."""
        return max(self.correction, self.lasting)

    @classmethod
    def of(cls, signal: Item) -> Self:
        kept: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in signal.data.items() if name in _STORED
        }
        return cls(
            id=signal.id,
            episode=next(iter(signal.sources), None),
            at=signal.at,
            session=signal.session,
            project_id=signal.project_id,
            text=signal.text,
            **kept,
        )

    def data(self) -> dict[str, object]:
        values = {name: list(v) if isinstance(v, tuple) else v for name, v in asdict(self).items()}
        return {"type": "demand"} | {name: values[name] for name in _STORED if getattr(self, name) != _STORED[name]}


_STORED = {field.name: field.default for field in fields(Demand)[6:]}


def demands_of(exchange: Exchange, judged: Judgement, project: Project | None) -> list[Item]:
    turn, episode = exchange.turn, exchange.episode
    found = _demands(turn, judged)
    if not found:
        return []
    is_long = length(turn.text) >= _TEMPLATE_WORDS
    is_drawn = (judged.correction >= DOUBTFUL or found[0].about) and length(turn.earlier[:1000]) <= SHORT
    topic, name = subjects(turn.earlier if is_drawn else ""), subjects(episode.project or "")
    signals = []
    for demand in found[:_MOST]:
        demand = replace(
            demand,
            correction=judged.correction,
            lasting=judged.lasting,
            directory=demand.directory or folder_of(episode.cwd, project),
            names=tuple(sorted(name)) if name <= demand.terms else (),
            echoes=tuple(sorted(demand.terms & turn.echoes)),
            task=tuple(sorted(topic, key=lambda term: (term not in demand.terms, term)))[:12],
            copy=make_id(turn.earlier, turn.reply, turn.text) if len(turn.reply) > 80 else "",
            sketch=_sketch(turn.text) if is_long else (),
        )
        signals.append(signal_of("demand", episode, demand.data(), text=demand.text, key=demand.text))
    return signals


def _demands(turn: Turn, judged: Judgement) -> list[Demand]:
    given = [one for one in turn.instructions if one.form not in UNSPOKEN and subjects(one.text)]
    about = " ".join(turn.prose.split()) if turn.size <= SHORT else ""
    if standing := [one for one in given if one.form == "standing"]:
        if len(standing) == 2 and about and _are_two_sides(*standing):
            standing = [replace(standing[0], text=f"{standing[0].text}; {_uncapitalised(standing[1].text)}")]
        return [_demand(one, about * one.changes_mind) for one in standing]
    if is_document(turn.prose) or (is_temporary(about) and not given):
        return []
    is_fault = bool(turn.cues & {"broken", "still"}) and "checks" not in turn.cues
    is_fault = is_fault and not any(one.form in INSTRUCTIVE for one in given)
    # Detect generously: a brief prompt may be a correction however calm it is.
    is_possible = judged.correction >= (DOUBTFUL / 2 if turn.size <= BRIEF else DOUBTFUL)
    is_one_thing = len(given) < 2 or judged.correction >= CORRECTION or turn.size <= BRIEF
    if about and turn.reply and is_possible and is_one_thing and subjects(about) and not is_temporary(about):
        if given and not is_fault:
            return [_demand(_joined(given, tidy(about)), about)]
        if turn.size <= BRIEF or judged.correction >= CORRECTION:
            return [_demand(Instruction(tidy(about), "fault" if is_fault else "remark", stands_alone(about)), about)]
    # A plain order such as "open a pull request" is a task, unless it names something particular.
    return [
        _demand(one)
        for one in sorted(given, key=lambda one: one.form == "order")
        if mass(terms := subjects(one.text)) >= 1
        if one.form != "order" or (terms - ROUTINE and len(terms) > 1 and length(one.text) <= BRIEF)
    ]


def _are_two_sides(a: Instruction, b: Instruction) -> bool:
    """As in "Never edit a merged migration. Always add a new migration"."""
    is_negative = [bool(cues.PROMPT["dont"].search(one.text.lower())) for one in (a, b)]
    return is_negative[0] != is_negative[1] and bool(subjects(a.text) & subjects(b.text) or not b.alone)


def _demand(instruction: Instruction, about: str = "") -> Demand:
    return Demand(about=about, **asdict(instruction))


def _joined(given: list[Instruction], whole: str) -> Instruction:
    """The clauses of one short correction as one instruction, leaving out those that lean on the conversation."""
    kept = [one for one in given if one.alone and (one.form != "order" or len(given) < 3)] or given
    kept = [one for one in kept if not one.text.lower().startswith(("too ", "way too "))] or kept
    kept = [one for one in kept if not any(o.text.lower().startswith(f"{one.text.lower()} ") for o in kept)]
    text = "; ".join([kept[0].text, *(_uncapitalised(one.text) for one in kept[1:3])])
    only_forbids = len(kept) == 1 and cues.PROMPT["dont"].search(text.lower())
    if only_forbids and length(whole) <= 10 and stands_alone(whole) and not set(whole) & set("?？"):
        text = whole  # the rest of so few words says what to do instead, or why
    form = min((one.form for one in kept), key=("manner", "preference", "order").index)
    return replace(kept[0], text=text, form=form)


def _uncapitalised(text: str) -> str:
    return text if text.startswith(("I ", "I'")) or text[1:2].isupper() else text[0].lower() + text[1:]


def _sketch(text: str) -> tuple[int, ...]:
    words = text[:4000].lower().split()
    return tuple(sorted({zlib.crc32(f"{a} {b}".encode()) for a, b in pairwise(words)})[:_SKETCH])


def folder_of(cwd: str | None, project: Project | None) -> str | None:
    """Where a session is, relative to its project's root. None at the root, or in a worktree."""
    for root in project.paths if project and cwd else ():
        if PurePosixPath(cwd or "").is_relative_to(root):
            parts = PurePosixPath(cwd or "").relative_to(root).parts
            if parts and not any(part.startswith(".") or "worktree" in part for part in parts):
                return "/".join(parts)
    return None
