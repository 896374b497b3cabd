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
from soulgraph.reflection.signals.instructions import Form, Instruction, is_temporary, stands_alone, tidy
from soulgraph.reflection.signals.model import signal_of
from soulgraph.reflection.signals.prose import is_document, length
from soulgraph.reflection.signals.subjects import ROUTINE, mass, subjects

DOUBTFUL = 0.2  # a turn that might be a correction can still join others that clearly are
SHORT = 30  # words: a correction no longer than this is about one thing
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
    task: tuple[str, ...] = ()  # terms of the request that drew the correction
    copy: str = ""  # equal for the same turn in a forked session
    sketch: tuple[int, ...] = ()  # of a long prompt: similar for prompts filled in from one template
    group: str = ""  # the id of the principle that it speaks for, whether or not there is one yet

    @property
    def corrects(self) -> bool:
        return self.correction >= CORRECTION

    @property
    def terms(self) -> frozenset[str]:
        return subjects(self.about or self.text)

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
    found = _demands(exchange, judged)
    if not found:
        return []
    replied, is_long = subjects(turn.reply[-600:]), length(turn.text) >= _TEMPLATE_WORDS
    is_drawn = (judged.correction >= DOUBTFUL or found[0].about) and length(turn.earlier) <= SHORT
    signals = []
    for demand in found[:_MOST]:
        demand = replace(
            demand,
            correction=judged.correction,
            lasting=judged.lasting,
            directory=demand.directory or folder_of(episode.cwd, project),
            echoes=tuple(sorted(demand.terms & replied)),
            task=tuple(sorted(subjects(turn.earlier)))[:12] if is_drawn else (),
            copy=make_id(turn.earlier, turn.reply, turn.text) if len(turn.reply) > 80 else "",
            sketch=_sketch(turn.text) if is_long else (),
        )
        signals.append(signal_of("demand", episode, demand.data(), text=demand.text, key=demand.text))
    return signals


def _demands(exchange: Exchange, judged: Judgement) -> list[Demand]:
    turn = exchange.turn
    given = [one for one in turn.instructions if subjects(one.text)]
    if standing := [one for one in given if one.form == "standing"]:
        if len(standing) == 2 and turn.size <= SHORT and _are_two_sides(*standing):
            return [_demand(replace(standing[0], text=f"{standing[0].text}; {_uncapitalised(standing[1].text)}"))]
        return [_demand(one) for one in standing]
    if is_document(turn.prose):
        return []
    about = " ".join(turn.prose.split())
    if turn.reply and turn.size <= SHORT and judged.correction >= _least(turn, given):
        if is_temporary(about) or mass(subjects(about)) < 1:
            return []
        return [_demand(_joined(given) if given else Instruction(tidy(about), "remark", stands_alone(about)), about)]
    # A plain order such as "open a pull request" is a task, unless it names something particular.
    return [
        _demand(one)
        for one in sorted(given, key=lambda one: one.form == "order")
        if one.form != "remark" and mass(subjects(one.text)) >= 1
        if one.form != "order"
        or (subjects(one.text) - ROUTINE and len(subjects(one.text)) > 1 and length(one.text) <= 14)
    ]


def _least(turn: Turn, given: list[Instruction]) -> float:
    """The score from which a short prompt is read as a possible correction."""
    picks_up = subjects(turn.prose) & subjects(turn.reply[-600:])
    if picks_up and turn.cues & {"instead", "comma_not", "dont", "again"} and len(given) == 1:
        return 0  # it sets what is wanted against something that the agent has just done
    return DOUBTFUL if given or picks_up else CORRECTION


def _are_two_sides(a: Instruction, b: Instruction) -> bool:
    """As in "Never edit a merged migration. Always add a new migration"."""
    is_negative = [bool(cues.PROMPT["dont"].search(one.text.lower())) for one in (a, b)]
    return is_negative[0] != is_negative[1] and bool(subjects(a.text) & subjects(b.text) or not b.alone)


def _demand(instruction: Instruction, about: str = "") -> Demand:
    return Demand(about=about, **asdict(instruction))


def _joined(given: list[Instruction]) -> Instruction:
    """The clauses of one short correction as one instruction, leaving out those that lean on the conversation."""
    kept = [one for one in given if one.alone and one.form != "remark"] or given
    kept = [one for one in kept if not one.text.lower().startswith(("too ", "way too "))] or kept
    text = "; ".join([kept[0].text, *(_uncapitalised(one.text) for one in kept[1:3])])
    form = min((one.form for one in kept), key=("manner", "preference", "order", "remark").index)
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
