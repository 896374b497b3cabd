"""The reasons to leave out a memory that matches the prompt."""

from collections.abc import Sequence

from soulgraph.core.items import Episode, Item, Principle
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.index.index import View
from soulgraph.recall import query, wording
from soulgraph.recall.context import RecallContext
from soulgraph.recall.memories import RecalledMemory
from soulgraph.recall.query import Query
from soulgraph.text.similarity import jaccard

SAME_REQUEST = 0.7  # an earlier prompt is the same request if it shares this much of this prompt's terms
SAME_MEANING = 0.75  # or if their cosine is this high, when this prompt is not a question


def reason(
    memory: RecalledMemory | None,
    asked: Query,
    earlier: set[str],
    rules: Sequence[Principle],
    ended: set[str],
    occasion: RecallContext,
) -> str:
    """Return the reason to leave a memory out, or "" if there is none.

    `earlier` comes from `earlier_requests`, and `ended` holds the ids of the episodes behind retracted rules.
    """
    if memory is None:
        return "deleted"
    item = memory.item
    if memory.mark:
        return {"wrong": "marked wrong", "mute": "muted"}[memory.mark]
    if isinstance(item, Episode) and item.abandoned:
        return "the person took it back"
    if item.id in ended or (memory.question and memory.question.id in ended):
        return "it gives a rule that was taken back"  # injecting it would revive the rule
    if item.id in occasion.held or not _origin_episode(item).isdisjoint(occasion.held):
        return "the session has it"
    if item.until is not None and memory.ended is not None and not memory.successor:
        return "no longer holds"
    if wording.is_paste(item) and not asked.looks_back:
        return "an old paste"
    is_answer = memory.question is not None and "?" in memory.question.text
    if not is_answer and not query.names_a_subject(item.text[:300]):
        return "says nothing by itself"
    if any(item.id in rule.sources for rule in rules):
        return "a principle says it"
    return "an old instance of this request" if item.id in earlier else ""


def earlier_requests(view: View, asked: Query, found: list[RecalledMemory]) -> set[str]:
    """Return the ids of earlier prompts that say what this one says, and of replies that would add nothing.

    If this prompt is a question or looks back, all replies are kept. So is the reply to a request that is close only in
    meaning and came up in just one session, since it may hold the solution.
    """
    requests = {}  # by the id of each memory: the memory itself if it is a prompt, or else the prompt that it answers
    for memory in found:
        request = memory.item if memory.item.role == "user" else memory.question
        if request:
            requests[memory.item.id] = request
    prompts = {key for key, request in requests.items() if request.id == key}
    if asked.is_question or asked.looks_back:
        repeated = (key for key in prompts if _is_same_request(requests[key], asked))
        return {key for key in repeated if query.read(requests[key].text).is_question}
    same_words = {key for key, request in requests.items() if _is_same_request(request, asked)}
    same_meaning = set()
    if asked.vector is not None and requests:
        rows = view.columns.find([request.seq for request in requests.values()])
        cosines = asked.cosines(view.vectors, rows)
        same_meaning = {key for key, cosine in zip(requests, cosines, strict=True) if cosine >= SAME_MEANING}
    is_routine = len({requests[key].session for key in same_meaning}) > 1
    return same_words | (same_meaning if is_routine else same_meaning & prompts)


def _is_same_request(request: Item, asked: Query) -> bool:
    if len(request.text) > 3 * len(asked.text):
        return False
    ours, theirs = (
        {term for term, weight in one.weights.items() if weight == 1} for one in (asked, query.read(request.text))
    )
    return ours == theirs or jaccard(ours, theirs) >= SAME_REQUEST


def says_the_same(memory: RecalledMemory, shown: RecalledMemory) -> bool:
    item, other = memory.item, shown.item
    if (
        item.role == "user"
        and len(item.text) <= wording.QUESTION
        and (item == shown.question or memory.question == other)
    ):
        return True  # it is quoted with its answer, or is a bare reply to what is shown
    covered = {one.id for one in (other, shown.correction, shown.decision, shown.successor, shown.update) if one}
    own = {one.id for one in (item, memory.decision, memory.successor, memory.update) if one}
    return memory.repeats(shown) or bool((covered | _origin_episode(other)) & (own | _origin_episode(item)))


def _origin_episode(item: Item) -> set[str]:
    """For a decision, fact or lesson, return the id of the episode in which it was stated, as a set."""
    return set(item.sources[:1] if item.kind in KNOWLEDGE else ())
