"""Compares two decisions found without a model: whether one repeats the other, replaces it, or is unrelated."""

import re

from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text import catalogue
from soulgraph.text.similarity import jaccard
from soulgraph.text.terms import FILLER, term_set, terms

# Scores for how surely one decision replaces another. Each word of the subject that the two share adds one.
NAMED, MENTIONED, SAME_SUBJECT, HINTED = 3.0, 2.5, 2.0, 1.0

# Words that do not tell one subject from another.
_GENERIC = FILLER | term_set("""
    tool tooling library lib framework provider service system solution platform layer engine stack vendor package
    stuff project app application repo codebase code site website product main primary default whole entire fix
    direction data use handle manage store storage send run choice option plan keep switch move change set approach 方案
""")
# Topics whose words more often say where a tool is used than what it is: many tools are "for tests".
_VAGUE_TOPICS = {
    "test runner",
    "end-to-end tests",
    "CI",
    "API style",
    "frontend framework",
    "web framework",
    "mobile framework",
    "hosting",
}
# The choice comes in addition to an earlier one: "also use Redis"
_ADDS = re.compile(
    r"(?i)\b(?:also|too(?=[,.]|$)|as well|alongside|in addition|on top of|second(?:ary)?|fallback|both)\b|也|同[时時]"
)


class Meaning:
    """A statement's slots as sets of tool names, topics and terms, which can be compared.

    `choice` and `old` are what it takes and gives up. `kinds` are the topics of its tools in the catalogue, `named` the
    topics that its subject names, and `scope` the rest of its subject. `keys` is all of these, for looking it up.
    """

    def __init__(self, said: Statement) -> None:
        self.said = said
        chosen = catalogue.tools(said.choice, expected=True)
        self.tools = {tool.name for tool in chosen}
        self.choice = self.tools or _words(said.choice)
        self.old_tools = {tool.name for tool in catalogue.tools(said.alternative, expected=True)}
        self.old = self.old_tools or _words(said.alternative)
        self.kinds = {tool.topic for tool in chosen[:1] or catalogue.tools(said.alternative, expected=True)[:1]}
        named, rest = catalogue.topics(said.subject)
        self.named = set(named)
        # In "the database for tests" the topic is the database, and the tests narrow it.
        self.topics = (self.named & self.kinds) or set(named[-1:]) or self.kinds
        self.scope = (set(rest) - _GENERIC) | (self.named - self.topics)
        self.claim = said.text.replace(said.reason, "") if said.reason else said.text
        self.words = _words(self.claim)
        self.mentions = {tool.name for tool in catalogue.tools(said.text)} - self.tools
        self.keys = self.choice | self.old | self.topics | self.kinds | self.scope | self.mentions | self.words


def _words(text: str) -> set[str]:
    return set(terms(text)) - _GENERIC


def _covers(a: set[str], b: set[str]) -> bool:
    """Whether one set is most of the other."""
    return (a <= b or b <= a or jaccard(a, b) >= 0.5) and jaccard(a, b) > 0.3


def _within(part: set[str], whole: set[str]) -> bool:
    return bool(part) and part <= whole


def _have_different_subjects(new: Meaning, old: Meaning) -> bool:
    """Whether both say what they are for, and it is not the same thing."""
    if new.named and old.named and not new.named & old.named:
        return True
    if new.scope and old.scope:
        return not new.scope & old.scope
    # "Redis for sessions" is apart from "Redis for the queue", which names a use that Redis is not known for.
    return any(
        a.scope and not a.named and b.named and not b.named & b.kinds and b.kinds for a, b in ((new, old), (old, new))
    )


def repeats(new: Meaning, old: Meaning) -> bool:
    if (new.said.stance == "drop") != (old.said.stance == "drop") or _have_different_subjects(new, old):
        return False
    if new.said.stance == "drop":
        return jaccard(new.old, old.old) > 0.6
    if new.tools and new.tools == old.tools and _versions(new) == _versions(old):
        return new.scope <= old.scope and (not new.named or new.topics == old.topics or not old.named)
    same_subject = new.said.stance == "keep" or jaccard(new.scope | new.topics, old.scope | old.topics) > 0.6
    return bool(new.choice) and new.choice == old.choice and (same_subject or jaccard(new.words, old.words) > 0.8)


def _versions(meaning: Meaning) -> list[str]:
    return re.findall(r"\bv?(\d[\d.]*)", meaning.said.choice)  # "v3.12"


def rivalry(new: Meaning, old: Meaning) -> float:
    """How surely the new decision is about the same thing as the old one, and chooses otherwise. 0 if it is not."""
    if not new.said.firm:
        return 0.0
    if _have_different_subjects(new, old) or (_ADDS.search(new.claim) and not new.said.change):
        return 0.0
    if old.said.stance == "drop":  # taking up again what was dropped
        return NAMED if _covers(new.choice, old.old) else 0.0
    score = _by_name(new, old)
    if not score:
        score = _by_dropping(new, old) if new.said.stance == "drop" else _by_subject(new, old)
    if not score:
        return 0.0
    return score + len(new.scope & old.scope) + len(new.named & old.topics)


def _by_name(new: Meaning, old: Meaning) -> float:
    """Score a new decision that names the old choice."""
    said = new.said
    # "SQLite instead of Postgres for tests" is an exception to a wider choice, not the end of it.
    narrower = bool(new.scope) and not old.scope and not new.named & old.topics
    if _covers(new.old, old.choice) and (said.change or not narrower):
        return NAMED
    if said.stance == "drop":
        return 0.0
    same_kind = bool(new.kinds & old.kinds)
    takes_its_place = (said.change and (same_kind or not new.kinds)) or (same_kind and not narrower)
    if old.tools & new.mentions and takes_its_place:
        return MENTIONED
    if said.change and same_kind and _within(new.old, old.words):  # "swarm" for Docker Swarm
        return MENTIONED
    is_blamed = not old.tools and _within(old.choice, _words(said.reason))
    return HINTED if is_blamed and said.change else 0.0


def _by_dropping(new: Meaning, old: Meaning) -> float:
    """Score a decision that drops a feature, which ends the choices made for that feature."""
    topics, rest = catalogue.topics(new.said.alternative)
    is_its_subject = bool(topics or new.old) and set(topics) <= old.named and set(rest) - _GENERIC <= old.scope
    return SAME_SUBJECT if is_its_subject or (len(new.old) > 1 and new.old <= old.words) else 0.0


def _by_subject(new: Meaning, old: Meaning) -> float:
    """Score a new decision that makes another choice about the same subject."""
    changes = new.said.change
    if changes and new.old_tools and old.tools and not new.named:
        return 0.0  # it says what it replaces, and that is something else
    named = new.named & old.named
    is_known_for_it = bool((new.kinds | old.kinds) & named) and not (new.named | old.named) & _VAGUE_TOPICS
    if new.kinds and old.kinds and not new.kinds & old.kinds and not (is_known_for_it or (changes and named)):
        return 0.0  # SQLite for tests is no rival of pytest for tests
    if new.topics & old.topics and (changes or new.scope == old.scope or _covers(new.scope, old.scope)):
        # A topic's word alone is too broad ("the API", "tests") unless tools or a change of mind bear it out.
        are_its_tools = new.kinds & new.topics and old.kinds & old.topics
        return SAME_SUBJECT if changes or are_its_tools or named else 0.0
    if new.scope and old.scope:
        same = new.scope == old.scope and (new.topics == old.topics or not (new.topics and old.topics))
        return SAME_SUBJECT if same or (changes and _covers(new.scope, old.scope)) else 0.0
    return HINTED if changes and (_within(new.scope, old.words) or _within(old.scope, new.words)) else 0.0


def topic_of(statement: Statement) -> str | None:
    """The catalogue's topic that a statement makes a choice about."""
    return min(Meaning(statement).topics, default=None)
