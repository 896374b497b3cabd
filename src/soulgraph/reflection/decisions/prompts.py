"""The decisions that a prompt plainly makes: by stating a choice, or by picking one of the agent's options."""

from dataclasses import replace

from soulgraph.reflection.decisions import chinese, english, offers, wording
from soulgraph.reflection.decisions.statement import READ, DetectedStatement, Statement, short_sentences
from soulgraph.text.sentences import has_question_mark

MOST = 3  # decisions from one prompt
LONGEST_REPLY = 240  # characters; a pick comes at the start of a reply


def _commits(said: list[str], position: int) -> bool:
    """Whether a sentence is no question, and is not put off by itself or by a short one after it."""
    later = "".join(one for one in said[position + 1 : position + 2] if len(one) < 40)
    return not has_question_mark(said[position]) and not wording.UNDECIDED.search(f"{said[position]} {later}")


def statements(text: str) -> list[Statement]:
    said, found = short_sentences(text), []
    for position, sentence in enumerate(said):
        if not _commits(said, position) or not (stated := chinese.read(sentence) or english.read(sentence)):
            continue
        if wording.LABEL.fullmatch(stated.choice) and not stated.subject:  # "go with option 2" says nothing by itself
            continue
        earlier = said[position - 1] if position else ""
        if len(earlier) < 120 and wording.CHANGE.search(earlier):
            stated = replace(stated, change=True, text=f"{earlier} {sentence}")
        found.append(stated)
    return found


def decisions(prompt: str, before: str) -> list[DetectedStatement]:
    """`before` is the agent's turn that the prompt answers."""
    said = short_sentences(prompt[:READ])
    is_reply = before and said and not wording.UNDECIDED.search(" ".join(said[:2]))
    if is_reply and (picked := offers.pick(said[0][:LONGEST_REPLY], before)):
        return [DetectedStatement(picked, "picked", cites_before=True)]
    return [DetectedStatement(stated, "stated") for stated in statements(prompt[:READ])[:MOST]]
