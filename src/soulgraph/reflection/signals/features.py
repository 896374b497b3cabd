"""The detector's features for a turn: named cues, and hashed words."""

import math
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from soulgraph.reflection.signals import cues
from soulgraph.reflection.signals.instructions import Instruction, request, standing
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.text.clipping import ends
from soulgraph.text.phrases import CONCEDES, NEGATION
from soulgraph.text.sentences import CJK, prose, sentences, word_count

BUCKETS = 2**15
REPLY_TAIL = 500  # characters at the end of the agent's turn, which is what the person answers
_READ = 400  # characters at each end of a prompt's prose in which cues count
_WORD = re.compile(rf"{CJK.pattern}|[a-zà-ÿа-я]+|[?!？]")  # "word", "字", "?"


@dataclass(frozen=True)
class DetectorInput:
    """A prompt, what led up to it, and what came of it as far as that is known."""

    text: str
    reply: str = ""  # the agent's words before it; empty when the prompt opens the session
    earlier: str = ""  # the person's previous prompt in the session
    pause: float = 60  # seconds since that prompt
    interrupted: bool = False
    via: str = "prompt"
    own: str | None = None  # the text without what is known to be pasted
    after: tuple[str, ...] = ()  # the agent's words in answer
    edited: bool = False  # the agent changed files in its turn before
    edits: bool = False  # it changed files in answer
    returns: bool = False  # among them, one that it had changed earlier in the session

    @cached_property
    def prose(self) -> str:
        return prose(self.text if self.own is None else self.own)

    @cached_property
    def gist(self) -> str:
        """The two ends of the prose, in lower case."""
        return ends(self.prose.lower(), _READ, _READ, " ")

    @cached_property
    def words(self) -> list[str]:
        return words(self.gist)

    @cached_property
    def size(self) -> int:
        return word_count(self.prose)

    @cached_property
    def standing(self) -> list[Instruction]:
        return standing(self.prose)

    @cached_property
    def cues(self) -> frozenset[str]:
        return frozenset(name for name, pattern in cues.PROMPT.items() if pattern.search(self.gist))

    @cached_property
    def reply_cues(self) -> frozenset[str]:
        tail = self.reply[-REPLY_TAIL:].lower().strip()
        return frozenset(name for name, pattern in cues.REPLY.items() if pattern.search(tail))

    @property
    def is_answer(self) -> bool:
        """Whether the agent had just asked or offered something."""
        return bool(self.reply_cues & {"asks", "offers"})


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower().replace("'", "").replace("’", ""))


def named(turn: DetectorInput) -> dict[str, float]:
    """Return the features other than words. Their order is that of the weights, so retrain after a change."""
    size, has_pasted = turn.size, len(turn.text) - len(turn.prose) > 60
    complaints = len(turn.cues.intersection(cues.COMPLAINTS)) if turn.reply else 0
    answer = " ".join(turn.after)[:3000].lower().replace("’", "'")
    concedes = bool(CONCEDES.search(answer))
    said = sentences(turn.gist)
    strength = min(1, math.sqrt(60 / (size + 1)))  # a long text holds any phrase by chance
    return {
        **{name: strength if name in turn.cues else 0 for name in cues.PROMPT},
        "standing": strength if turn.standing else 0,
        "requests": strength if any(map(request, said)) else 0,
        "opens_session": not turn.reply and not turn.earlier,
        "no_reply": not turn.reply,
        "interrupted": turn.interrupted,
        "rejection": turn.via == "rejection",
        "command": turn.via == "command",
        "tiny": size <= 2 and not has_pasted,
        "short": size <= 8,
        "long": size > 80 or len(turn.text) > 1200,
        "pasted": has_pasted,
        "only_pasted": not size,
        "answers_no": "opens_no" in turn.cues and turn.is_answer,
        "complains": complaints > 0,
        "complains_twice": complaints > 1,
        "complains_after_edit": complaints > 0 and turn.edited,
        "opens_negated": bool(NEGATION.search("".join(said[:1])[:200])),
        "picks_up": size <= 20 and bool(subjects(turn.gist) & subjects(turn.reply[-REPLY_TAIL:])),
        "quick": turn.pause < 180,
        "after_a_break": turn.pause > 3600,
        "concedes": concedes,
        "concedes_at_once": bool(CONCEDES.search(answer[:300])),
        "concedes_to_person": concedes and size <= 80,
        "edited": turn.edited,
        "edits": turn.edits,
        "returns": turn.returns,
    }


def hashed(found: list[str], part: str = "") -> NDArray[np.intp]:
    """The buckets of some words and of their pairs. Each `part` of a turn has buckets of its own."""
    encoded = " ".join(found).encode().split()
    grams = [*encoded, *map(b" ".join, pairwise([b"^", *encoded]))]
    hashes = map(zlib.crc32, grams, repeat(zlib.crc32(f"{part}:".encode())))  # each as if it began with "part:"
    return np.array(sorted({one % BUCKETS for one in hashes}), np.intp)


def encode(turn: DetectorInput) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """A turn as positions and values in one sparse row: the buckets, then the named features."""
    # The weights set how freely training may lean on each part, and the prompt's own words matter most.
    parts = [
        (hashed(turn.words), 3.0),
        (hashed(turn.words[:6], "opening"), 2.0),
        (hashed(words(turn.reply[-300:]), "reply"), 2.0),
        (hashed(words("".join(turn.after[:1])[:200]), "answer"), 2.0),
    ]
    values = list(named(turn).values())
    return (
        np.concatenate([*(buckets for buckets, _ in parts), BUCKETS + np.arange(len(values))]),
        np.concatenate([*(np.full(len(b), weight / math.sqrt(len(b) + 4)) for b, weight in parts), values]),
    )
