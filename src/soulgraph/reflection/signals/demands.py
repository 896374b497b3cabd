"""Demands: the things that a turn asks of the agent's way of working. Principles are made of them."""

import zlib
from array import array
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from itertools import pairwise
from pathlib import PurePosixPath
from sys import intern
from typing import Any, Literal, Self

from soulgraph.core.ids import make_id
from soulgraph.core.items import Item, RecordSignal, only
from soulgraph.core.messages import Project
from soulgraph.graph.signals import DemandRow
from soulgraph.reflection.signals.detector import CORRECTION, Detector, Judgement
from soulgraph.reflection.signals.english import BREAK
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.features import DetectorInput
from soulgraph.reflection.signals.instructions import is_question, is_temporary, request, stands_alone, takes_back, tidy
from soulgraph.reflection.signals.signal import signal_fields
from soulgraph.reflection.signals.subjects import mass, subjects
from soulgraph.text.sentences import is_document, sentences, word_count

# standing: an instruction that is said to hold from now on.
# manner: says how the person wants things done.
# remark: comments on the agent's work without saying what is wanted.
# withdrawal: may take back an earlier instruction.
# The last three forms occur only in what version 0.1.0 stored.
type DemandForm = Literal["standing", "manner", "remark", "withdrawal", "preference", "order", "fault"]

VERSION = 2  # of the way in which demands are derived; a home that has an older one derives them again
_MIN_LASTING = 0.45  # a prompt with at least this `lasting` score is worth quoting
_MIN_CORRECTION = 0.1  # low, so that a short reply that might be a correction can be grouped with clear ones
_SHORT = 30  # words: a prompt no longer than this is about one thing
_MAX_DEMANDS = 5  # from one prompt
_MAX_SENTENCES = 12  # only the first sentences of a long prompt are examined
_TEMPLATE_WORDS = 25  # similar prompts of this length come from a template, since nobody types so much twice alike
_SKETCH_SIZE = 12  # hashes
_MAX_TASK_TERMS = 12
_DISTINCTIVE_REPLY = 80  # characters; a shorter reply may recur by chance, so it does not identify a copied turn
_REPLY_TAIL = 200  # characters at the end of the agent's reply that a word like "that" may refer to


@dataclass(frozen=True, kw_only=True, slots=True)
class Demand:
    """What one correction or instruction asks for. It is stored in a signal, under these field names.

    A long history has tens of thousands in memory, so equal strings are shared, and terms are kept as a tuple.
    """

    id: str = ""
    episode: str | None = None
    at: float = 0
    session: str | None = None
    project_id: str | None = None
    text: str  # as an instruction, where the person gave one
    about: str = ""  # the whole of a short answer to the agent, which may say more than `text`
    form: DemandForm = "standing"
    alone: bool = True  # `text` makes sense without its context
    correction: float = 0  # this and `lasting` are the detector's scores for the prompt
    lasting: float = 1
    edit: bool = False  # shown by a change to the code, and so not in the words of the person
    scope: Literal["directory", "project", "global"] | None = None
    directory: str | None = None  # named in the text, or else where the session was
    names: tuple[str, ...] = ()  # its terms that only name the project
    task: tuple[str, ...] = ()  # terms of the previous prompt, which led to the correction
    copy: str = ""  # equal for the same turn in a forked session
    sketch: Sequence[int] = ()  # the MinHash of a long prompt; similar for prompts made from one template
    group: str = ""  # the id of the principle that it supports, which may not exist yet
    version: int = 1
    seen_in: str = ""  # where the edit was seen, if `edit` is true: "transcript" or "file"
    _terms: tuple[str, ...] | None = field(default=None, init=False, compare=False, repr=False)

    @property
    def corrects(self) -> bool:
        return self.correction >= CORRECTION

    @property
    def is_guess(self) -> bool:
        """Whether it is only the most rule-like part of a prompt that corrects nothing."""
        return self.form in ("manner", "remark") and bool(self.episode) and not (self.corrects or self.edit)

    @property
    def instructs(self) -> bool:
        return self.form in ("standing", "manner", "preference", "order")

    @property
    def terms(self) -> frozenset[str]:
        if self._terms is not None:
            return frozenset(self._terms)
        found = subjects(self.about or self.text).difference(self.names)
        object.__setattr__(self, "_terms", tuple(map(intern, found)))
        return found

    def terms_among(self, others: frozenset[str]) -> frozenset[str]:
        """The same as `terms & others`, but faster."""
        return others.intersection(self._terms or self.terms)

    @property
    def is_complaint(self) -> bool:
        """Whether it is a short reaction to something that the agent did, which may be worded in any way."""
        return bool(self.about) and self.form != "standing"

    @classmethod
    def of(cls, signal: RecordSignal) -> Self:
        episode = next(iter(signal.sources), None)
        return cls.stored(
            (signal.id, episode, signal.at, signal.session, signal.project_id, signal.text, signal.record)
        )

    @classmethod
    def stored(cls, row: DemandRow) -> Self:
        key, episode, at, session, project_id, text, record = row
        kept: dict[str, Any] = {name: _compact(value) for name, value in record.items() if name in _STORED}
        if "sketch" in record:
            kept["sketch"] = array("I", record["sketch"])
        if about := record.get("about"):
            kept["about"] = text if about == text else about
        session, project_id = _compact(session), _compact(project_id)
        return cls(id=key, episode=episode, at=at, session=session, project_id=project_id, text=text, **kept)

    def record(self) -> dict[str, object]:
        """Return the fields to store in the demand's signal. Those with default values are left out."""
        values = {name: getattr(self, name) for name in _STORED} | {"version": VERSION}
        changed = {name: values[name] for name, default in _STORED.items() if values[name] != default}
        return {name: list(v) if isinstance(v, tuple | array) else v for name, v in changed.items()}


_NOT_IN_THE_RECORD = ("id", "episode", "at", "session", "project_id", "text", "_terms")
_STORED = {one.name: one.default for one in fields(Demand) if one.name not in _NOT_IN_THE_RECORD}


def _compact(value: Any) -> Any:
    """Return a stored value with its lists as tuples, and with one shared copy of each word or id."""
    if isinstance(value, list):
        return tuple([intern(one) if isinstance(one, str) else one for one in value])
    return intern(value) if isinstance(value, str) and " " not in value else value


def demands_among(found: Iterable[Item]) -> dict[str, Demand]:
    """Return the demands that these items hold, by id."""
    return {one.id: Demand.of(one) for one in only(RecordSignal, found) if one.type == "demand"}


def in_group(signal: RecordSignal, group: str) -> RecordSignal:
    """Return a copy of a demand's signal that belongs to this group."""
    return replace(signal, record={**signal.record, "group": group})


def demands_of(
    exchange: PromptInContext, judged: Judgement, detector: Detector, project: Project | None, *, guess: bool = True
) -> list[RecordSignal]:
    """Return a signal for each demand in a prompt. Without `guess`, none for which `is_guess` would hold."""
    turn, episode = exchange.turn, exchange.episode
    project_terms = subjects(episode.project or "")
    signals = []
    for demand in _demands(turn, judged, detector, guess or judged.correction >= CORRECTION)[:_MAX_DEMANDS]:
        topic = subjects(turn.earlier if demand.about and word_count(turn.earlier[:1000]) <= _SHORT else "")
        terms = demand.terms
        demand = replace(
            demand,
            alone=stands_alone(demand.text),
            correction=judged.correction,
            lasting=judged.lasting,
            directory=demand.directory or folder_of(episode.cwd, project),
            names=tuple(sorted(project_terms)) if project_terms <= terms else (),
            task=tuple(sorted(topic, key=lambda term: (term not in terms, term)))[:_MAX_TASK_TERMS],
            copy=make_id(turn.earlier, turn.reply, turn.text) if len(turn.reply) > _DISTINCTIVE_REPLY else "",
            sketch=_sketch(turn.text) if word_count(turn.text) >= _TEMPLATE_WORDS else (),
        )
        key = f"{demand.text} (withdrawal)" if demand.form == "withdrawal" else demand.text
        signals.append(
            RecordSignal(**signal_fields(episode, "demand", text=demand.text, key=key), record=demand.record())
        )
    return signals


def _demands(turn: DetectorInput, judged: Judgement, detector: Detector, may_quote: bool) -> list[Demand]:
    """Return a prompt's standing instructions or else its most rule-like words, followed by any withdrawals."""
    said = [one[:300] for one in sentences(turn.prose)[:_MAX_SENTENCES]]
    retractions = [one for one in said if takes_back(one) and not (is_question(one) or is_temporary(one))]
    withdrawals = [_withdrawal(one, turn.reply) for one in retractions if not is_document(turn.prose)]
    if rules := [Demand(**asdict(one)) for one in turn.standing if subjects(one.text)]:
        return rules + withdrawals
    if not may_quote:
        return withdrawals
    is_answer = turn.size <= _SHORT and bool(turn.reply)
    if not (judged.lasting >= _MIN_LASTING or (is_answer and judged.correction >= _MIN_CORRECTION)):
        return withdrawals
    if not (said := [one for one in said if _is_specific(one) and not is_temporary(one)]):
        return withdrawals
    if turn.size <= _SHORT:
        quote = " ".join(turn.prose.split())
    else:
        quote = _most_like_a_rule(said, turn, detector)
        said = [quote]
    requests = [request(one) for one in said if one not in retractions]
    wanted = [one for one in requests if one and _is_specific(one)]
    wanted = [one for one in wanted if stands_alone(one)] or wanted
    text = wanted[0] if len(wanted) == 1 and stands_alone(wanted[0]) else tidy(quote)
    form: DemandForm = "manner" if wanted and text.lower().startswith(wanted[0].lower()) else "remark"
    if retractions and form == "remark":
        return withdrawals
    return [Demand(text=text, about=quote if is_answer else "", form=form), *withdrawals]


def _most_like_a_rule(said: list[str], turn: DetectorInput, detector: Detector) -> str:
    """Return the sentence to quote. The detector is slow, so it only chooses among those that are otherwise equal."""
    merits = {one: (word_count(one) > 3, bool(request(one))) for one in said}
    highest = max(merits.values())
    best = [one for one, merit in merits.items() if merit == highest]
    if len(best) == 1:
        return best[0]
    return max(best, key=lambda one: detector.judge(DetectorInput(one, turn.reply, turn.earlier)).lasting)


def _is_specific(text: str) -> bool:
    """Whether the text is about more than a single everyday step. "Commit it" is not."""
    return mass(subjects(text)) >= 1


def _withdrawal(sentence: str, reply: str) -> Demand:
    """Return the demand for a sentence that takes something back.

    If it names no subject, as in "you can stop doing that", it is taken to be about the end of the agent's reply.
    """
    clauses = (clause for clause in BREAK.split(sentence) if takes_back(clause))
    refers_to_reply = any(not stands_alone(clause) and len(subjects(clause)) <= 2 for clause in clauses)
    about = f"{sentence} {reply[-_REPLY_TAIL:]}" if refers_to_reply else ""
    return Demand(text=sentence, about=about, form="withdrawal")


def _sketch(text: str) -> tuple[int, ...]:
    """Return a MinHash of the text: the smallest hashes of its word pairs."""
    words = text[:4000].lower().split()
    return tuple(sorted({zlib.crc32(f"{a} {b}".encode()) for a, b in pairwise(words)})[:_SKETCH_SIZE])


def folder_of(cwd: str | None, project: Project | None) -> str | None:
    """Return `cwd` relative to the project's root, or None at the root, in a hidden folder or in a worktree."""
    if not project or not cwd:
        return None
    path = PurePosixPath(cwd)
    for root in project.paths:
        if path.is_relative_to(root):
            parts = path.relative_to(root).parts
            if parts and not any(part.startswith(".") or "worktree" in part for part in parts):
                return "/".join(parts)
    return None
