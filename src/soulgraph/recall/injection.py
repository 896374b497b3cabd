"""What to add to a prompt. Usually nothing."""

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
from soulgraph.reflection.entities import catalogue
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

SPARE = 3  # candidates beyond the limit, for those that turn out to be repeats
MOST_FOREIGN = 2
# Once one hit has earned a hearing, those ranked with it need this share of the threshold: the turn that holds
# the answer often has fewer of the question's words than the one beside it.
COMPANION = 0.35
FIRST_SIZE, LATER_SIZE = 420, 260  # characters of the best memory, and of each of the rest
SAME_REQUEST = 0.7  # the share of their terms that a prompt has in common with an old instance of itself
SAME_MEANING = 0.75  # or the cosine between the two, when the prompt asks nothing
_READ = 20_000  # characters of a prompt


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
    hit: Hit
    chance: float
    is_foreign: bool
    outcome: str = ""  # why it was left out, or "injected"
    memory: RecalledMemory | None = None


@dataclass(slots=True)
class Injection:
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
    """With `explain`, the candidates that were left out are read too."""
    prompt = without_additions(prompt).strip()
    if is_notice(prompt):
        return Injection(silence="a program wrote this prompt")
    prompt = pastes.split(prompt)[0] if len(prompt) <= _READ else prompt
    if prompt.startswith("/") and "/" not in (words := prompt[1:].split(maxsplit=1) or [""])[0]:
        prompt = "".join(words[1:])  # a command's name says nothing of its subject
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
        _read(store, view.columns, [one for one in result.candidates if explain or not one.outcome], occasion)
        _leave_out_ended_rules(store, result.candidates, occasion.as_of)
        lines = _choose(result, view, asked, occasion, settings)
    result.context = wording.block(result.rules, lines)
    return result


def _names_a_choice(prompt: str) -> bool:
    """A lone word such as "database" or "redis" still brings up what was decided about it."""
    return len(prompt) < 40 and bool(catalogue.topics(prompt)[0] or catalogue.tools(prompt))


def _topic(store: Store, columns: Columns, session: str, prompt: str) -> str:
    """The last prompt of this session that named a subject."""
    rows = np.flatnonzero((columns.session == digest(session)) & (columns.role == code("user")) & columns.alive)
    recent = items.by_seq(store.graph, columns.seq[rows[np.argsort(-columns.at[rows])[:4]]].tolist())
    return next((one.text for one in recent if one.text != prompt and len(query.read(one.text).subjects) > 1), "")


def _eligible(columns: Columns, asked: Query, occasion: RecallContext, hidden: Collection[str]) -> Mask:
    """Principles come by their own test of relevance. What reflection wrote about the history is for search."""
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
    """What the prompt calls up by keywords, the project's own hits, then the others'.

    Those that the evidence does not carry have their outcome set.
    """
    columns, now = view.columns, store.now() if occasion.as_of is None else occasion.as_of
    allowed = _eligible(columns, asked, occasion, Visibility.within(store, occasion.project_id).hidden)
    is_own = (columns.project == code(occasion.project_id)) | (columns.project == 0)
    in_reach = allowed if settings.other_projects else allowed & is_own
    called_up = keyword_matches.called_up(store, view, asked, in_reach, occasion.project_id, now)
    found = [Candidate(hit, 1.0, not is_own[hit.row]) for hit in called_up]
    allowed[[hit.row for hit in called_up]] = False
    for is_foreign in (False, True):
        if is_foreign and (not settings.other_projects or any(not one.outcome for one in found)):
            break
        limit = MOST_FOREIGN if is_foreign else settings.limit + SPARE
        hits = rank(view, asked, allowed & (is_own != is_foreign), now=now, limit=limit, branch=occasion.branch)
        batch = [Candidate(hit, gate.chance(hit, asked, is_foreign=is_foreign), is_foreign) for hit in hits]
        is_heard = not is_foreign and any(one.chance >= settings.threshold for one in batch[: settings.limit])
        for one in batch:
            if one.chance < settings.threshold * (COMPANION if is_heard else 1):
                one.outcome = "too little evidence"
            elif one.hit.is_aside:
                one.outcome = "a passing remark"
        found += batch
    return found


def _read(store: Store, columns: Columns, candidates: list[Candidate], occasion: RecallContext) -> None:
    found = memories.fetch(store, columns, [one.hit for one in candidates], occasion.as_of)
    by_row = {memory.hit.row: memory for memory in found}
    for one in candidates:
        one.memory = by_row.get(one.hit.row)


def _leave_out_ended_rules(store: Store, candidates: list[Candidate], as_of: float | None) -> None:
    """The exchange in which a rule was given would bring it back after the person has taken it back."""
    if not (standing := [(one, one.memory) for one in candidates if one.memory and not one.outcome]):
        return
    ended = principles.sources_of_retracted(store, as_of)
    for one, memory in standing:
        if memory.item.id in ended or (memory.question and memory.question.id in ended):
            one.outcome = "it gives a rule that was taken back"


def _choose(
    result: Injection, view: View, asked: Query, occasion: RecallContext, settings: RecallSettings
) -> list[str]:
    """Fill in `result.memories` and each candidate's outcome, and return the lines to inject."""
    standing = [one for one in result.candidates if not one.outcome]
    stale = _old_instances(view, asked, [one.memory for one in standing if one.memory])
    for one in standing:
        one.outcome = _objection(one.memory, stale, result.rules, occasion)
        if (
            one.memory
            and isinstance(one.memory.item, Decision)
            and not one.memory.item.firm
            and one.chance < settings.threshold
        ):
            one.outcome = one.outcome or "too little evidence"  # a doubtful decision is no companion
    # A hit that is left out no longer vouches for its companions.
    is_heard = any(one.chance >= settings.threshold for one in standing if not one.outcome)
    given = [one.memory for one in standing if one.memory and one.memory.item.id in occasion.held]
    lines: list[str] = []
    room = settings.tokens
    # What still holds goes first, and then usually covers what it replaced.
    for one in sorted(standing, key=lambda one: bool(one.memory and one.memory.successor)):
        if one.outcome or not (memory := one.memory):
            continue
        if not is_heard:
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


def _objection(memory: RecalledMemory | None, stale: set[str], rules: list[Principle], occasion: RecallContext) -> str:
    if memory is None:
        return "deleted"
    item = memory.item
    if memory.mark:
        return {"wrong": "marked wrong", "mute": "muted"}[memory.mark]
    if isinstance(item, Episode) and item.abandoned:
        return "the person took it back"
    if item.id in occasion.held or not _made_in(item).isdisjoint(occasion.held):
        return "the session has it"
    if item.until is not None and memory.ended is not None and not memory.successor:
        return "no longer holds"
    is_answer = memory.question is not None and "?" in memory.question.text
    if not is_answer and not query.read(item.text[:300]).subjects:
        return "says nothing by itself"
    if any(item.id in rule.sources for rule in rules):
        return "a principle says it"
    return "an old instance of this request" if item.id in stale else ""


def _old_instances(view: View, asked: Query, found: list[RecalledMemory]) -> set[str]:
    """Ids of the earlier prompts that say what this one says, and of their replies if it is a routine request.

    The answer to a question, or to a problem that came up once before, is just what is wanted.
    """
    requests = {
        one.item.id: request for one in found if (request := one.item if one.item.role == "user" else one.question)
    }
    worded = {key for key, request in requests.items() if _is_same_request(request, asked)}
    prompts = {key for key, request in requests.items() if request.id == key}
    if asked.is_question or asked.looks_back:
        return {key for key in worded & prompts if query.read(requests[key].text).is_question}
    meant = set()
    if asked.vector is not None and requests:
        rows = view.columns.find([request.seq for request in requests.values()])
        cosines = asked.cosines(view.vectors, rows)
        meant = {key for key, cosine in zip(requests, cosines, strict=True) if cosine >= SAME_MEANING}
    is_routine = len({requests[key].session for key in meant}) > 1
    return worded | (meant if is_routine else meant & prompts)


def _is_same_request(request: Item, asked: Query) -> bool:
    if len(request.text) > 3 * len(asked.text):
        return False
    ours, theirs = (
        {term for term, weight in one.weights.items() if weight == 1} for one in (asked, query.read(request.text))
    )
    return len(ours & theirs) >= SAME_REQUEST * len(ours | theirs)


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
    return memory.repeats(shown) or bool((covered | _made_in(other)) & (own | _made_in(item)))


def _made_in(item: Item) -> set[str]:
    return set(item.sources[:1] if item.kind in KNOWLEDGE else ())
