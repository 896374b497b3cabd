"""Detection of English sentences that state a choice."""

from dataclasses import replace

from soulgraph.reflection.decisions import clauses, wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text import catalogue
from soulgraph.text.terms import terms

ENOUGH = 6  # terms; with fewer, as in "yes, let's add that", a sentence means nothing by itself
_CHOOSING = ("use", "keep", "name", *clauses.CHANGES)  # frames whose verb is one of choice


def _is_decision(lead: str, kind: str, found: Statement) -> bool:
    """An order is most often a task, so it counts only with a known tool, a rival or a topic."""
    names_tool = clauses.is_tool(found.choice) or clauses.is_tool(found.alternative)
    if lead == "declared" or names_tool and (kind in _CHOOSING or lead == "committed"):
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
    if not found.subject and declared and declared["about"]:
        found = replace(found, subject=clauses.slot(declared["about"].split(maxsplit=1)[-1]))
    if not found.subject and (leading := wording.LEADING_SUBJECT.search(before)):
        found = replace(found, subject=clauses.slot(leading["subject"]))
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
