"""Chooses the principles and memories to inject into a prompt. For most prompts there are none."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from soulgraph.agents.common import pastes
from soulgraph.agents.common.machine_text import is_notice, without_additions
from soulgraph.config.sections import RecallSettings
from soulgraph.core.items import Decision, Episode, Item, Principle
from soulgraph.core.kinds import KNOWLEDGE
from soulgraph.graph import items
from soulgraph.index.index import View
from soulgraph.index.rows import Columns, Mask, code, digest
from soulgraph.protocol.results.memory import RecallResult
from soulgraph.recall import gate, keyword_matches, memories, principles, query, wording
from soulgraph.recall.memories import RecalledMemory
from soulgraph.recall.query import Query
from soulgraph.recall.ranking import Hit, rank
from soulgraph.recall.search import Scope
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text import catalogue
from soulgraph.text.similarity import jaccard

SPARE = 3  # candidates beyond the limit, for those that turn out to be repeats
MOST_FOREIGN = 2  # candidates from other projects
# Once one hit reaches the threshold, those ranked with it need only this share of the threshold: the turn that holds
# the answer often has fewer of the question's words than the one beside it.
SECONDARY_SHARE = 0.35
FIRST_SIZE, LATER_SIZE = 420, 260  # characters of the best memory, and of each of the rest
SAME_REQUEST = 0.7  # an earlier prompt is the same request if it shares this much of this prompt's terms
SAME_MEANING = 0.75  # or if their cosine is this high, when this prompt is not a question
_LONGEST_SPLIT = 20_000  # characters. A longer prompt is not searched for pastes


@dataclass(frozen=True, slots=True)
class RecallContext:
    """Where and when a prompt is said."""

    project_id: str | None = None
    as_of: float | None = None
    session: str | None = None
    cwd: str | None = None
    branch: str | None = None
    held: Collection[str] = ()  # ids that the session was given already
    held_since: float = 0.0  # its own turns from this time on are still in its context


@dataclass(slots=True)
class Candidate:
    """A hit that might be injected, and what became of it."""

    hit: Hit
    chance: float  # that it is relevant, from `gate`
    is_foreign: bool  # it is from another project
    outcome: str = ""  # why it was left out, or "injected"
    memory: RecalledMemory | None = None


@dataclass(slots=True)
class Injection:
    """The text to add to a prompt, and how it was chosen."""

    context: str = ""
    rules: list[Principle] = field(default_factory=list)
    memories: list[RecalledMemory] = field(default_factory=list)
    silence: str = ""  # why no memory was looked for
    query: Query | None = None
    candidates: list[Candidate] = field(default_factory=list)

    def to_json(self) -> RecallResult:
        return {
            "context": self.context,
            "results": [*(one.to_full_json() for one in self.rules), *(one.to_json() for one in self.memories)],
        }


def recall(store: Store, prompt: str, occasion: RecallContext, *, explain: bool = False) -> Injection:
    """Choose what to add to a prompt. With `explain`, the memories of rejected candidates are loaded too."""
    prompt = without_additions(prompt).strip()
    if is_notice(prompt):
        return Injection(silence="a program wrote this prompt")
    prompt = pastes.split(prompt)[0] if len(prompt) <= _LONGEST_SPLIT else prompt
    if prompt.startswith("/"):
        name, *arguments = prompt[1:].split(maxsplit=1) or [""]
        if "/" not in name:  # a slash command and not a path. Its name says nothing of its subject
            prompt = "".join(arguments)
    settings = store.settings.recall
    rules = principles.relevant(store, prompt, occasion.project_id, occasion.cwd, occasion.as_of)
    result = Injection(rules=[rule for rule in rules if rule.id not in occasion.held])

    view, asked = store.index.view, query.read(prompt)
    if asked.is_follow_up and occasion.session:
        asked = query.read(prompt, _topic(store, view.columns, occasion.session, prompt))
    lines = []
    if not settings.enabled:
        result.silence = "recall.enabled is off"
    elif not asked.subjects or (asked.is_terse and not _names_a_choice(prompt)):
        result.silence = "the prompt names no subject"
    else:
        result.query = asked = query.embedded(asked, view.embedder)
        result.candidates = _candidates(store, view, asked, occasion, settings)
        _load_memories(store, view.columns, [one for one in result.candidates if explain or not one.outcome], occasion)
        _leave_out_ended_rules(store, result.candidates, occasion.as_of)
        lines = _choose(result, view, asked, occasion, settings)
    result.context = wording.block(result.rules, lines)
    return result


def _names_a_choice(prompt: str) -> bool:
    """Whether a short prompt names a topic or a tool. A lone "database" or "redis" brings up decisions about it."""
    return len(prompt) < 40 and bool(catalogue.topics(prompt)[0] or catalogue.tools(prompt))


def _topic(store: Store, columns: Columns, session: str, prompt: str) -> str:
    """The last prompt of this session that named a subject."""
    rows = np.flatnonzero((columns.session == digest(session)) & (columns.role == code("user")) & columns.alive)
    recent = items.by_seq(store.graph, columns.seq[rows[np.argsort(-columns.at[rows])[:4]]].tolist())
    return next((one.text for one in recent if one.text != prompt and len(query.read(one.text).subjects) > 1), "")


def _eligible(columns: Columns, asked: Query, occasion: RecallContext, hidden: Collection[str]) -> Mask:
    """Select the rows that may be injected: episodes, facts, lessons and decisions that the session does not have.

    Principles have their own test of relevance. What reflection wrote about the history is only for search.
    """
    allowed = Scope(hidden=hidden, as_of=occasion.as_of).mask(columns)
    is_decision = columns.kind == code("decision")
    is_memory = np.isin(columns.kind, [code("episode"), code("fact"), code("lesson")])
    allowed &= is_decision if asked.is_terse else is_decision | is_memory
    if occasion.session:
        own = np.flatnonzero(columns.session == digest(occasion.session))
        allowed[own[columns.at[own] >= occasion.held_since]] = False
    return allowed


def _candidates(
    store: Store, view: View, asked: Query, occasion: RecallContext, settings: RecallSettings
) -> list[Candidate]:
    """Return the keyword matches, then the project's own hits and, if all of those fail, other projects' hits.

    A candidate with too little evidence, or that is a passing remark, has its outcome set.
    """
    columns, now = view.columns, store.now() if occasion.as_of is None else occasion.as_of
    allowed = _eligible(columns, asked, occasion, Visibility.within(store, occasion.project_id).hidden)
    is_own = (columns.project == code(occasion.project_id)) | (columns.project == 0)
    in_reach = allowed if settings.other_projects else allowed & is_own
    called_up = keyword_matches.find(store, view, asked, in_reach, occasion.project_id, now)
    found = [Candidate(hit, 1.0, not is_own[hit.row]) for hit in called_up]
    allowed[[hit.row for hit in called_up]] = False
    for is_foreign in (False, True):
        if is_foreign and (not settings.other_projects or any(not one.outcome for one in found)):
            break
        limit = MOST_FOREIGN if is_foreign else settings.limit + SPARE
        in_projects = ~is_own if is_foreign else is_own
        hits = rank(view, asked, allowed & in_projects, now=now, limit=limit, branch=occasion.branch)
        batch = [Candidate(hit, gate.chance(hit, asked, is_foreign=is_foreign), is_foreign) for hit in hits]
        has_strong_hit = not is_foreign and any(one.chance >= settings.threshold for one in batch[: settings.limit])
        needed = settings.threshold * SECONDARY_SHARE if has_strong_hit else settings.threshold
        for one in batch:
            if one.chance < needed:
                one.outcome = "too little evidence"
            elif one.hit.is_aside:
                one.outcome = "a passing remark"
        found += batch
    return found


def _load_memories(store: Store, columns: Columns, candidates: list[Candidate], occasion: RecallContext) -> None:
    found = memories.fetch(store, columns, [one.hit for one in candidates], occasion.as_of)
    by_row = {memory.hit.row: memory for memory in found}
    for one in candidates:
        one.memory = by_row.get(one.hit.row)


def _leave_out_ended_rules(store: Store, candidates: list[Candidate], as_of: float | None) -> None:
    """Leave out the exchanges that gave a rule which the person has taken back. Injecting one would revive the rule."""
    if not (remaining := [(one, one.memory) for one in candidates if one.memory and not one.outcome]):
        return
    ended = principles.sources_of_retracted(store, as_of)
    for one, memory in remaining:
        if memory.item.id in ended or (memory.question and memory.question.id in ended):
            one.outcome = "it gives a rule that was taken back"


def _choose(
    result: Injection, view: View, asked: Query, occasion: RecallContext, settings: RecallSettings
) -> list[str]:
    """Fill in `result.memories` and each candidate's outcome, and return the lines to inject."""
    remaining = [one for one in result.candidates if not one.outcome]
    earlier = _earlier_requests(view, asked, [one.memory for one in remaining if one.memory])
    for one in remaining:
        one.outcome = _reason_to_omit(one.memory, earlier, result.rules, occasion)
        is_tentative_decision = one.memory and isinstance(one.memory.item, Decision) and not one.memory.item.firm
        # A decision that is not firm must reach the full threshold, even beside a strong hit.
        if not one.outcome and is_tentative_decision and one.chance < settings.threshold:
            one.outcome = "too little evidence"
    # The weaker hits were let in because of a strong one. If every strong one has been left out, they go too.
    has_strong_hit = any(one.chance >= settings.threshold for one in remaining if not one.outcome)
    given = [one.memory for one in remaining if one.memory and one.memory.item.id in occasion.held]
    lines: list[str] = []
    room = settings.tokens
    # Replaced memories go last. They are then usually left out, as repeats of the memory that replaced them.
    for one in sorted(remaining, key=lambda one: bool(one.memory and one.memory.successor)):
        if one.outcome or not (memory := one.memory):
            continue
        if not has_strong_hit:
            one.outcome = "too little evidence"
        elif any(_says_the_same(memory, other) for other in (*result.memories, *given)):
            one.outcome = "repeats another"
        elif len(lines) == settings.limit:
            one.outcome = "over the limit"
        else:
            line = wording.line(memory, asked, LATER_SIZE if lines else FIRST_SIZE, occasion.as_of)
            if lines and context_budget.tokens(line) > room:
                one.outcome = "over the budget"
            else:
                one.outcome, room = "injected", room - context_budget.tokens(line)
                lines.append(line)
                result.memories.append(memory)
    return lines


def _reason_to_omit(
    memory: RecalledMemory | None, earlier: set[str], rules: list[Principle], occasion: RecallContext
) -> str:
    """Return the reason to leave a memory out, or "" if there is none."""
    if memory is None:
        return "deleted"
    item = memory.item
    if memory.mark:
        return {"wrong": "marked wrong", "mute": "muted"}[memory.mark]
    if isinstance(item, Episode) and item.abandoned:
        return "the person took it back"
    if item.id in occasion.held or not _origin_episode(item).isdisjoint(occasion.held):
        return "the session has it"
    if item.until is not None and memory.ended is not None and not memory.successor:
        return "no longer holds"
    is_answer = memory.question is not None and "?" in memory.question.text
    if not is_answer and not query.read(item.text[:300]).subjects:
        return "says nothing by itself"
    if any(item.id in rule.sources for rule in rules):
        return "a principle says it"
    return "an old instance of this request" if item.id in earlier else ""


def _earlier_requests(view: View, asked: Query, found: list[RecalledMemory]) -> set[str]:
    """Return the ids of earlier prompts that say what this one says, and of replies that would add nothing.

    If this prompt is a question or looks back, all replies are kept. So is the reply to a request that is close only in
    meaning and came up in just one session, since it may hold the solution.
    """
    requests = {}  # by the id of each memory: the memory itself if it is a prompt, or else the prompt that it answers
    for memory in found:
        request = memory.item if memory.item.role == "user" else memory.question
        if request:
            requests[memory.item.id] = request
    same_words = {key for key, request in requests.items() if _is_same_request(request, asked)}
    prompts = {key for key, request in requests.items() if request.id == key}
    if asked.is_question or asked.looks_back:
        return {key for key in same_words & prompts if query.read(requests[key].text).is_question}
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


def _says_the_same(memory: RecalledMemory, shown: RecalledMemory) -> bool:
    item, other = memory.item, shown.item
    if (
        item.role == "user"
        and len(item.text) <= wording.QUESTION
        and (item == shown.question or memory.question == other)
    ):
        return True  # it is quoted with its answer, or is a bare reply to what is shown
    covered = {one.id for one in (other, shown.correction, shown.decision, shown.successor) if one}
    own = {one.id for one in (item, memory.decision, memory.successor) if one}
    return memory.repeats(shown) or bool((covered | _origin_episode(other)) & (own | _origin_episode(item)))


def _origin_episode(item: Item) -> set[str]:
    """For a decision, fact or lesson, return the id of the episode in which it was stated, as a set."""
    return set(item.sources[:1] if item.kind in KNOWLEDGE else ())
