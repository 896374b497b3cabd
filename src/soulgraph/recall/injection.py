"""Chooses the principles and memories to inject into a prompt. For most prompts there are none."""

from dataclasses import dataclass, field

from soulgraph.agents.common import pastes
from soulgraph.agents.common.machine_text import is_notice, without_additions
from soulgraph.core.items import Decision, Principle
from soulgraph.index.index import View
from soulgraph.index.rows import Positions
from soulgraph.protocol.results.memory import RecallResult
from soulgraph.recall import beside, candidates, departed, gate, memories, omissions, principles, query, told, wording
from soulgraph.recall.candidates import Candidate
from soulgraph.recall.context import RecallContext
from soulgraph.recall.feedback import Feedback
from soulgraph.recall.memories import RecalledMemory
from soulgraph.recall.query import Query
from soulgraph.reflection import context_budget
from soulgraph.store.store import Store
from soulgraph.text import catalogue

# Once one hit reaches the threshold, those ranked with it need only this share of the threshold: the turn that holds
# the answer often has fewer of the question's words than the one beside it.
SECONDARY_SHARE = 0.35
INSTRUCTED_SHARE = 0.7  # the same, if the prompt asks no question
POINTER_SHARE = 0.6  # if the best hit has this share of the threshold, the agent is told that a search may pay
POINTER = "pointer"  # stands for that line among the ids that a session was given
FIRST_SIZE, LATER_SIZE = 420, 260  # characters of the best memory, and of each of the rest
_LONGEST_SPLIT = 20_000  # characters. A longer prompt is not searched for pastes


@dataclass(slots=True)
class Injection:
    """The text to add to a prompt, and how it was chosen."""

    context: str = ""
    rules: list[Principle] = field(default_factory=list)
    memories: list[RecalledMemory] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)  # one for each memory
    pointer: str = ""  # the line that points to `search`, in place of memories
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
        asked = query.read(prompt, _topic(store, occasion.session, prompt))
    if not settings.enabled:
        result.silence = "recall.enabled is off"
    elif not asked.subjects or (asked.is_terse and not _names_a_choice(prompt)):
        result.silence = "the prompt names no subject"
    else:
        prepared = beside.start(candidates.prepare, store, view, asked, occasion)
        result.query = asked = query.embedded(asked, view.embedder)
        groundwork = prepared()
        result.candidates = candidates.find(store, view, asked, occasion, groundwork)
        # Reading from the graph is the slow part, so it is skipped when nothing comes near the threshold.
        is_hopeless = all(one.confidence < settings.threshold * POINTER_SHARE for one in result.candidates)
        for one in result.candidates:
            if is_hopeless or one.confidence < settings.threshold * _secondary_share(asked):
                one.outcome = "too little evidence"
            elif one.hit.is_aside:
                one.outcome = "a passing remark"
        wanted = [one for one in result.candidates if explain or not one.outcome]
        _load_memories(store, view, wanted, groundwork.statements, occasion)
        _omit(store, view, result, asked, occasion)
        _choose(store, result, asked, occasion)
    result.context = wording.block(result.rules, result.lines, result.pointer)
    return result


def _secondary_share(asked: Query) -> float:
    return SECONDARY_SHARE if asked.looks_back or asked.is_question else INSTRUCTED_SHARE


def _names_a_choice(prompt: str) -> bool:
    """Whether a short prompt names a topic or a tool. A lone "database" or "redis" brings up decisions about it."""
    return len(prompt) < 40 and bool(catalogue.topics(prompt)[0] or catalogue.tools(prompt))


def _topic(store: Store, session: str, prompt: str) -> str:
    """The last prompt of this session that named a subject."""
    recent = memories.latest_prompts(store, session, 4)
    return next((one.text for one in recent if one.text != prompt and len(query.read(one.text).subjects) > 1), "")


def _load_memories(
    store: Store, view: View, wanted: list[Candidate], statements: Positions, occasion: RecallContext
) -> None:
    """Give each candidate its memory, and let the memory's history of use change its confidence."""
    if not wanted:
        return
    found = memories.fetch(store, view.columns, [one.hit for one in wanted], occasion.as_of)
    by_row = {memory.hit.row: told.with_update(store, view, memory, statements) for memory in found}
    for one in wanted:
        one.memory = by_row.get(one.hit.row)
        if one.memory:
            one.shift = store.cached(Feedback).shift(one.memory.item)
            one.confidence = gate.shifted(one.confidence, one.shift)


def _omit(store: Store, view: View, result: Injection, asked: Query, occasion: RecallContext) -> None:
    """Set the outcome of each candidate that must not be injected, however well it matches."""
    if not (remaining := [one for one in result.candidates if not one.outcome]):
        return
    earlier = omissions.earlier_requests(view, asked, [one.memory for one in remaining if one.memory])
    ended = principles.sources_of_retracted(store, occasion.as_of)
    for one in remaining:
        one.outcome = omissions.reason(one.memory, asked, earlier, result.rules, ended, occasion)


def _choose(store: Store, result: Injection, asked: Query, occasion: RecallContext) -> None:
    """Fill in the result's memories and lines, or its pointer, and the outcome of each remaining candidate."""
    settings = store.settings.recall
    remaining = [(one, one.memory) for one in result.candidates if one.memory and not one.outcome]
    given = [one.memory for one in result.candidates if one.memory and one.memory.item.id in occasion.held]
    # A confidence of 1 comes from a test of the hit's own, and says nothing of the hits ranked with it.
    has_strong_hit = any(settings.threshold <= one.confidence < 1 for one, _ in remaining if not one.is_foreign)
    secondary = settings.threshold * _secondary_share(asked)
    room = settings.tokens
    for one, memory in sorted(remaining, key=lambda pair: pair[0].order):
        is_tentative = one.is_foreign or (isinstance(memory.item, Decision) and not memory.item.firm)
        if one.confidence < (secondary if has_strong_hit and not is_tentative else settings.threshold):
            one.outcome = "too little evidence"
        elif any(omissions.says_the_same(memory, other) for other in (*result.memories, *given)):
            one.outcome = "repeats another"
        elif len(result.lines) == settings.limit:
            one.outcome = "over the limit"
        else:
            line = wording.line(memory, asked, LATER_SIZE if result.lines else FIRST_SIZE, occasion.as_of)
            line = departed.noted(store, line, memory.item, occasion.as_of)
            if result.lines and context_budget.tokens(line) > room:
                one.outcome = "over the budget"
            else:
                one.outcome, room = "injected", room - context_budget.tokens(line)
                result.lines.append(line)
                result.memories.append(memory)

    unsure = [pair for pair in remaining if pair[0].confidence >= settings.threshold * POINTER_SHARE]
    # Once in a session is enough, unless the person asks about the past.
    if unsure and not result.lines and not given and (POINTER not in occasion.held or asked.looks_back):
        result.pointer = wording.pointer(max(unsure, key=lambda pair: pair[0].confidence)[1].item)
