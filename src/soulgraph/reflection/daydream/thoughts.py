"""The sentences of a memory that could matter somewhere else: a lesson, an idea left lying, a choice, a correction."""

import re
from typing import Literal, NamedTuple

from soulgraph.graph.model import Episode, Item
from soulgraph.reflection.recap import quotes

type Sort = Literal["lesson", "idea", "decision", "correction", "principle", "note", "request"]

MOST = 3  # from one memory
LEAST_SUBSTANCE = 6  # words; a shorter sentence means little out of its conversation
LONGEST = 320

_LESSON = re.compile(
    r"\b(?:root cause(?: [^.:]{0,60}?)? (?:is|was)|^root cause|"
    r"the (?:real |actual |underlying |main )?(?:issue|problem|bug|cause|culprit|catch) (?:is|was)|"
    r"(?<!if it )turn(?:s|ed) out(?: that| to be|,| the)|"
    r"caused by|fail(?:s|ed|ing) because|gotcha|silently \w+(?:s|ed)|which (?:caused|broke)|"
    r"would have (?:caught|prevented)|the fix (?:is|was))\b|根本原因|原因[是は]|[问問][题題](?:是|在[于於])",
    re.IGNORECASE,
)
_IDEA = re.compile(
    r"\b(?:(?:we|you) (?:could|might want to|may want to|should (?:probably|eventually))(?! not)|"
    r"(?<!not )(?<!n't )worth (?:a |an |(?!noting|knowing|mentioning|flagging|running)\w+ing)|"
    r"(?:would|might|could) be (?:nice|good|useful|better|worth|cleaner|great)|(?:as|for|in) a follow[- ]up|"
    r"in (?:the )?future|"
    r"long(?:er)?[- ]term|eventually|some ?day|at some point|what if we|i wonder (?:if|whether)|consider \w+ing)\b|"
    r"未[来來]可以|之[后後]可以|[将將][来來]",
    re.IGNORECASE,
)
_CUE = re.compile(f"root cause|{_LESSON.pattern}|{_IDEA.pattern}")
_POINTS_BACK = re.compile(
    r"(?:this|that|these|those|it|they|both|but|and|so|or|otherwise|then|if it|option \w|only)\b", re.IGNORECASE
)
_NARRATES = re.compile(r"\b(?:let me|i['’]ll|i['’]m (?:going|\w+ing)|want me to)\b", re.IGNORECASE)


class Thought(NamedTuple):
    sort: Sort
    text: str
    memory: Item


def thoughts(memory: Item, *, is_correction: bool = False) -> list[Thought]:
    if memory.kind == "principle":
        return [Thought("principle", memory.text, memory)] if quotes.substance(memory.text) >= 3 else []
    if not isinstance(memory, Episode):
        is_clear = memory.data.get("firm") and not memory.data.get("repeats") and quotes.substance(memory.text) >= 4
        return [Thought("decision", memory.text[:LONGEST], memory)] if is_clear else []
    text = memory.own_words if memory.role == "user" else memory.text
    if is_correction or memory.via == "saved":
        opening = quotes.request(text)
        enough = quotes.substance(opening) >= LEAST_SUBSTANCE - 2
        return [Thought("correction" if is_correction else "note", opening, memory)] if enough else []
    found = []
    for sentence in quotes.readable(text) if _CUE.search(text.lower()) else ():
        if (
            len(sentence) > LONGEST
            or sentence.endswith(":")
            or _POINTS_BACK.match(sentence)
            or _NARRATES.search(sentence)
        ):
            continue
        is_lesson = _LESSON.search(sentence)
        if (is_lesson or _IDEA.search(sentence)) and quotes.substance(sentence) >= LEAST_SUBSTANCE:
            found.append(Thought("lesson" if is_lesson else "idea", sentence, memory))
    if not found and memory.role == "user" and quotes.substance(opening := quotes.request(text)) >= LEAST_SUBSTANCE:
        return [Thought("request", opening, memory)]
    return found[:MOST]
