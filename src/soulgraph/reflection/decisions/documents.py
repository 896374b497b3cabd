"""Decisions in structured texts: answered questions, notes, decision records, and those recorded by hand."""

import re
from dataclasses import replace

from soulgraph.reflection.decisions import chinese, clauses, english, offers, prompts, wording
from soulgraph.reflection.decisions.statement import LONGEST, READ, DetectedStatement, Statement, short_sentences
from soulgraph.text.clipping import clip, one_line
from soulgraph.text.sentences import plain, sentences

# A question about the person or about what happened, and not about what to build: "Did the upload work?"
_PERSONAL = re.compile(
    r"(?i)\b(?:did|was|were|(?:do|can|are|have) you(?! want| prefer)|should i|me to|more questions|next|ready"
    r"|make sense|look (?:right|good))\b"
)
_NO_ANSWER = re.compile(r"(?i)\W*(?:you decide|up to you|not sure|skip|other|none)\b")  # "Up to you"
_HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)  # "## Decision"
_STATUS = re.compile(r"(?im)^\W*status\W*(\w+)")  # "Status: Accepted"
_PLACEHOLDER = re.compile(r"\{[^{}]* [^{}]*\}|\[option \d\]")  # in a blank template: "{title of option}"
# "Chosen option: Kafka, because we replay events"
_CHOSEN = re.compile(r"(?i)chosen option:\s*[\"“]?(.+?)[\"”]?(?:,? because (.+?))?\.?$")
_FIELDS = {"subject": "Subject", "choice": "Choice", "alternative": "Instead of", "reason": "Because"}


def slots(text: str) -> Statement:
    """The slots of a text that is known to be a decision."""
    opening = text[:LONGEST]
    return replace(chinese.read(opening) or english.read_phrase(opening), text=text)


def _label(option: str) -> str:
    return re.sub(r"(?i)^option \w\W+", "", option).partition(": ")[0]  # "Option A: S3: durable" gives "S3"


def answers(text: str, questions: str) -> list[DetectedStatement]:
    """From lines of `question → answer`. `questions` lists each question with a line for each of its options."""
    found = []
    for line in text[: 10 * READ].split("\n"):
        question, arrow, answer = line.partition(" → ")
        answer = plain(answer.replace(" (Recommended)", ""))
        if not arrow or _PERSONAL.search(question) or wording.PROCEDURE.search(question) or _NO_ANSWER.match(answer):
            continue
        listed = questions.partition(question)[2].partition("\n\n")[0]
        options = [plain(one.replace(" (Recommended)", "")) for one in re.findall(r"(?m)^- (.+)", listed)]
        choice = answer.partition(" — ")[0]
        described = next((one for one in options if one.startswith(choice)), None)
        if not choice or not described:  # words typed in place of an option may be a question, or refer to one
            continue
        asked = (sentences(plain(question)) or [question])[-1]
        statement = Statement(
            text=f"{clip(plain(question), 160)} → {clip(described + answer[len(choice) :], 240)}",
            choice=clip(choice, 90),
            subject=clip(asked.rstrip("?？"), 90),
            alternative="; ".join(_label(one) for one in options if one != described and not _NO_ANSWER.match(one)),
            reason=answer.partition(" — ")[2],
        )
        found.append(DetectedStatement(statement, "answered", cites_before=True))
    return found


def _sections(text: str) -> list[tuple[str, str]]:
    parts = _HEADING.split(text)
    return [(plain(title), body.strip()) for title, body in zip(parts[1::2], parts[2::2], strict=True)]


def note(text: str) -> list[DetectedStatement]:
    """What a note declares to be decided, or states about a known tool."""
    stated = prompts.statements(text[: 4 * READ])
    sure = (one for one in stated if re.search("(?i)deci|chose|[决決]定", one.text) or clauses.is_tool(one.choice))
    return [DetectedStatement(one, "documented") for one in sure][: prompts.MOST]


def record(text: str) -> tuple[DetectedStatement, str] | None:
    """The decision of a decision record in Nygard's form or MADR's, with its status in lower case."""
    sections = _sections(text)
    body = next((body for title, body in sections if re.fullmatch(r"(?i)(?:the )?decision(?: outcome)?\W*", title)), "")
    if not (said := short_sentences(body[:READ])[:2]):
        return None
    # Without the "ADR 12:" before it.
    title = re.sub(r"(?i)^(?:adr)?[\W\d]*", "", sections[0][0]) if sections[0][1] != body else ""
    found, headline = slots(said[0]), slots(title)
    if chosen := _CHOSEN.search(said[0]):
        found = replace(
            found, choice=chosen[1], reason=chosen[2] or "", subject=headline.subject or title, alternative=""
        )
    elif not found.subject:
        found = replace(found, subject=headline.subject or (title if headline.choice == title else ""))
    others = next((body for title, body in sections if re.search("(?i)considered|alternatives", title)), "")
    rivals = [plain(line) for line in re.findall(r"(?m)^[-*] (.+)", others) if found.choice not in line]
    status = _STATUS.search(text)
    statement = replace(
        found,
        text=clip(": ".join(filter(None, (title, " ".join(said)))), 400),
        alternative=found.alternative or "; ".join(offers.Option("", rival).title for rival in rivals),
    )
    if _PLACEHOLDER.search(said[0]):
        return DetectedStatement(statement, "documented"), "template"
    return DetectedStatement(statement, "documented"), status[1].lower() if status else "accepted"


def write_recorded(text: str, **given: str) -> str:
    """The text of the episode that holds a decision recorded by hand. `recorded` reads it back."""
    lines = [f"{_FIELDS[name]}: {one_line(value)}" for name, value in given.items() if value.strip()]
    return "\n".join([one_line(text), *lines])


def recorded(text: str) -> DetectedStatement:
    first, *lines = text.split("\n")
    written = dict(line.partition(": ")[::2] for line in lines)
    given = {name: written[label] for name, label in _FIELDS.items() if label in written}
    found = slots(first)
    reason = given.get("reason", found.reason)
    statement = replace(
        found,
        text=first if reason in first else f"{first.rstrip('.')}, because {reason}",
        subject=given.get("subject", found.subject),
        choice=given.get("choice", found.choice),
        alternative=given.get("alternative", found.alternative),
        reason=reason,
    )
    return DetectedStatement(statement, "recorded")
