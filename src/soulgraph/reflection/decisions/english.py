"""Detects English sentences that plainly state a choice."""

from dataclasses import replace

from soulgraph.reflection.decisions import clauses, wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text import catalogue
from soulgraph.text.terms import terms

ENOUGH = 6  # terms; with fewer, as in "yes, let's add that", a sentence means nothing by itself
_CHOOSING = ("use", "keep", "name", "policy", *clauses.CHANGES)  # frames whose verb is one of choice


def _is_decision(lead: str, kind: str, found: Statement) -> bool:
    """Whether a statement is a decision, given the key of its lead in `wording.LEADS` and of its frame.

    An order is most often just a task, so it counts only if it names a known tool, an alternative or a topic.
    """
    names_tool = clauses.is_tool(found.choice) or clauses.is_tool(found.alternative)
    if lead == "declared" or (names_tool and (kind in _CHOOSING or lead == "committed")):
        return True
    is_for_something = lead == "committed" and kind == "use" and found.subject  # "for push notifications"
    if wording.PROCEDURE.search(found.choice if is_for_something else found.text.replace(found.reason, "")):
        return False
    if lead == "ordered":
        return kind == "use" and bool(found.alternative or catalogue.topics(found.subject)[0])
    if lead == "advised":
        return len(set(terms(found.text))) >= ENOUGH
    return kind in _CHOOSING or bool(kind and found.reason and lead == "committed")


def _parse(sentence: str) -> tuple[Statement, bool] | None:
    """The slots of a sentence with a verb of choice, and whether its wording makes it a decision."""
    declared = wording.DECLARED.search(sentence)
    position = declared.end() if declared else 0
    leads = ((name, match) for name, lead in wording.LEADS.items() if (match := lead.search(sentence, position)))
    name, lead = next(leads, ("", None))
    if declared and (not lead or wording.BREAK.search(sentence[position : lead.start()])):
        lead = declared  # a verb of choice in a later clause is part of the reason
    if not lead:
        return None
    before = sentence[: lead.start()]
    if wording.UNREAL.search(before) or before.count('"') % 2:
        return None
    kind, found = clauses.read(sentence, lead.end())
    if wording.REFUSED.match(sentence[lead.end() :]):
        found = replace(found, stance="keep", change=False)
    about = (declared["about"] or "").split(maxsplit=1)[1:] if declared else []
    found = replace(found, subject=found.subject or clauses.slot("".join(about)) or clauses.leading_subject(before))
    if not (found.choice or found.alternative):
        return None
    return found, _is_decision("declared" if declared else name, kind, found)


def read(sentence: str) -> Statement | None:
    parsed = _parse(sentence)
    return parsed[0] if parsed and parsed[1] else None


def read_phrase(phrase: str) -> Statement:
    """The slots of a text that is known to be a decision, such as an option or the title of a record."""
    parsed = _parse(phrase)
    return parsed[0] if parsed else clauses.read(phrase, 0)[1]
