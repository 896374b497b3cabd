"""Demands: the things that a turn asks of the agent's way of working. Principles are made of them."""

import zlib
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath
from typing import Any, Literal, Self

from soulgraph.core.ids import make_id
from soulgraph.core.items import Item, RecordSignal, only
from soulgraph.core.messages import Project
from soulgraph.reflection.signals.detector import CORRECTION, Detector, Judgement
from soulgraph.reflection.signals.english import BREAK
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.features import DetectorInput
from soulgraph.reflection.signals.instructions import is_question, is_temporary, request, stands_alone, takes_back, tidy
from soulgraph.reflection.signals.prose import is_document, length, sentences
from soulgraph.reflection.signals.signal import said_in
from soulgraph.reflection.signals.subjects import mass, subjects

# standing: said to hold from now on. manner: says what is wanted. remark: leaves that unsaid. withdrawal: may take
# something back. What 0.1.0 stored has three more.
type DemandForm = Literal["standing", "manner", "remark", "withdrawal", "preference", "order", "fault"]

VERSION = 2  # of the way in which demands are derived; a home that has an older one derives them again
_PROMISING = 0.45  # the score as a lasting rule from which a prompt is worth quoting
_DOUBTFUL = 0.1  # a short turn that might be a correction can still join others that clearly are
_SHORT = 30  # words: a prompt no longer than this is about one thing
_MOST = 5  # demands from one prompt
_SENTENCES = 12  # of a long prompt, those looked at
_TEMPLATE_WORDS = 25  # nobody types this much twice alike
_SKETCH = 12
_REFERRED = 200  # characters at the end of the agent's reply that "that" may point at


@dataclass(frozen=True, kw_only=True)
class Demand:
    id: str = ""
    episode: str | None = None
    at: float = 0
    session: str | None = None
    project_id: str | None = None
    text: str  # as an instruction, where the person gave one
    about: str = ""  # the whole of a short answer to the agent, which may say more than `text`
    form: DemandForm = "standing"
    alone: bool = True
    correction: float = 0
    lasting: float = 1
    edit: bool = False  # shown by a change to the code, and so not in the words of the person
    scope: Literal["directory", "project", "global"] | None = None
    directory: str | None = None  # named in the text, or else where the session was
    names: tuple[str, ...] = ()  # its terms that only name the project
    task: tuple[str, ...] = ()  # terms of the request that drew the correction
    copy: str = ""  # equal for the same turn in a forked session
    sketch: tuple[int, ...] = ()  # of a long prompt: similar for prompts filled in from one template
    group: str = ""  # the id of the principle that it speaks for, whether or not there is one yet
    version: int = 1
    seen_in: str = ""  # of one that an edit shows: transcript or file

    @property
    def corrects(self) -> bool:
        return self.correction >= CORRECTION

    @property
    def instructs(self) -> bool:
        return self.form in ("standing", "manner", "preference", "order")

    @cached_property
    def terms(self) -> frozenset[str]:
        return subjects(self.about or self.text).difference(self.names)

    @property
    def is_complaint(self) -> bool:
        """A short answer to something that the agent did, which may be worded in any way."""
        return bool(self.about) and self.form != "standing"

    @classmethod
    def of(cls, signal: RecordSignal) -> Self:
        kept: dict[str, Any] = {
            name: tuple(v) if isinstance(v, list) else v for name, v in signal.record.items() if name in _STORED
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

    def record(self) -> dict[str, object]:
        """What its signal stores. Defaults are left out."""
        values = asdict(self) | {"version": VERSION}
        changed = {name: values[name] for name, default in _STORED.items() if values[name] != default}
        return {name: list(v) if isinstance(v, tuple) else v for name, v in changed.items()}


_IN_THE_ITEM = ("id", "episode", "at", "session", "project_id", "text")
_STORED = {field.name: field.default for field in fields(Demand) if field.name not in _IN_THE_ITEM}


def demands_among(found: Iterable[Item]) -> dict[str, Demand]:
    """The demands that these items hold, by id."""
    return {one.id: Demand.of(one) for one in only(RecordSignal, found) if one.type == "demand"}


def in_group(signal: RecordSignal, group: str) -> RecordSignal:
    """A demand's signal, as a member of this group."""
    return replace(signal, record={**signal.record, "group": group})


def demands_of(
    exchange: PromptInContext, judged: Judgement, detector: Detector, project: Project | None
) -> list[RecordSignal]:
    turn, episode = exchange.turn, exchange.episode
    name = subjects(episode.project or "")
    signals = []
    for demand in _demands(turn, judged, detector)[:_MOST]:
        topic = subjects(turn.earlier if demand.about and length(turn.earlier[:1000]) <= _SHORT else "")
        demand = replace(
            demand,
            alone=stands_alone(demand.text),
            correction=judged.correction,
            lasting=judged.lasting,
            directory=demand.directory or folder_of(episode.cwd, project),
            names=tuple(sorted(name)) if name <= demand.terms else (),
            task=tuple(sorted(topic, key=lambda term: (term not in demand.terms, term)))[:12],
            copy=make_id(turn.earlier, turn.reply, turn.text) if len(turn.reply) > 80 else "",
            sketch=_sketch(turn.text) if length(turn.text) >= _TEMPLATE_WORDS else (),
        )
        key = f"{demand.text} (withdrawal)" if demand.form == "withdrawal" else demand.text
        signals.append(RecordSignal(**said_in(episode, "demand", text=demand.text, key=key), record=demand.record()))
    return signals


def _demands(turn: DetectorInput, judged: Judgement, detector: Detector) -> list[Demand]:
    """A prompt's standing instructions or else its most telling words, and whatever in it may take a rule back."""
    said = [one[:300] for one in sentences(turn.prose)[:_SENTENCES]]
    doubts = [one for one in said if takes_back(one) and not (is_question(one) or is_temporary(one))]
    withdrawals = [_withdrawal(one, turn.reply) for one in doubts if not is_document(turn.prose)]
    if rules := [Demand(**asdict(one)) for one in turn.standing if subjects(one.text)]:
        return rules + withdrawals
    is_answer = turn.size <= _SHORT and bool(turn.reply)
    said = [one for one in said if _is_specific(one) and not is_temporary(one)]
    if not said or not (judged.lasting >= _PROMISING or (is_answer and judged.correction >= _DOUBTFUL)):
        return withdrawals
    if turn.size <= _SHORT:
        quote = " ".join(turn.prose.split())
    else:
        scores = {one: detector.judge(DetectorInput(one, turn.reply, turn.earlier)).lasting for one in said}
        quote = max(said, key=lambda one: (length(one) > 3, bool(request(one)), scores[one]))
        said = [quote]
    wanted = [found for one in said if one not in doubts and (found := request(one)) and _is_specific(found)]
    wanted = [one for one in wanted if stands_alone(one)] or wanted
    text = wanted[0] if len(wanted) == 1 and stands_alone(wanted[0]) else tidy(quote)
    form: DemandForm = "manner" if wanted and text.lower().startswith(wanted[0].lower()) else "remark"
    if doubts and form == "remark":
        return withdrawals
    return [Demand(text=text, about=quote * is_answer, form=form), *withdrawals]


def _is_specific(text: str) -> bool:
    """Whether it names more than one everyday step, such as "commit it"."""
    return mass(subjects(text)) >= 1


def _withdrawal(sentence: str, reply: str) -> Demand:
    """One that names no subject, such as "you can stop doing that", is about what the agent had just said."""
    clauses = (clause for clause in BREAK.split(sentence) if takes_back(clause))
    points = any(not stands_alone(clause) and len(subjects(clause)) <= 2 for clause in clauses)
    return Demand(text=sentence, about=f"{sentence} {reply[-_REFERRED:]}" * points, form="withdrawal")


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
