"""Decisions in texts that have a shape: answered questions, approved plans, decision records and recorded ones."""

import re
from dataclasses import replace

from soulgraph.reflection.decisions import english, languages, offers, wording
from soulgraph.reflection.decisions.prompts import MOST, Finding
from soulgraph.reflection.decisions.statement import LONGEST, READ, Statement, clip, is_question, plain, sentences
from soulgraph.reflection.entities import catalogue

# Questions about how the session should go on, or about what happened, as opposed to what should be built.
_PROCEDURE = re.compile(
    r"(?i)\b(?:commit|push|branch|pr|review|proceed|continue|next|todo|tdd|test-driven|run|would you like me|did|was"
    r"|were|do you (?:have|see|believe)"
    r"|can you|are you"
    r"|should i|would you like to (?:do|discuss)|more questions|discuss|ready|reproduce|autonomous|work unit"
    r"|look (?:right|good))\b|跑|流程|[审審]查|[测測][试試]|完成[后後]"
)
_NO_ANSWER = re.compile(
    r"(?i)\W*(?:you decide|up to you|not sure|i don'?t know|explain|skip|next|other|none|hm+|what|why|how)\b"
)
_HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)
_NUMBER = re.compile(r"^\d+[.)] ")
_STATUS = re.compile(r"(?im)^\W*status\W*(\w+)")
_CHOSEN = re.compile(r"(?i)chosen option:\s*[\"“]?(.+?)[\"”]?(?:,? because (.+?))?\.?$")
_FIELDS = {"subject": "Subject", "choice": "Choice", "alternative": "Instead of", "reason": "Because"}


def slots(text: str) -> Statement:
    """The slots of a text that is known to be a decision."""
    opening = text[:LONGEST]
    return replace(languages.read(opening) or english.read_phrase(opening), text=text, firm=True)


def _label(option: str) -> str:
    return re.sub(r"(?i)^option \w\W+", "", option).partition(": ")[0]


def answers(text: str, questions: str) -> list[Finding]:
    """From lines of `question → answer`. `questions` lists each question with a line for each of its options."""
    found = []
    for line in text[: 10 * READ].split("\n"):
        question, arrow, answer = line.partition(" → ")
        answer = plain(answer.replace(" (Recommended)", ""))
        if not arrow or not answer or _PROCEDURE.search(question) or _NO_ANSWER.match(answer) or is_question(answer):
            continue
        if wording.UNDECIDED.search(answer):
            continue
        listed = questions.partition(question)[2].partition("\n\n")[0]
        options = [plain(one.replace(" (Recommended)", "")) for one in re.findall(r"(?m)^- (.+)", listed)]
        choice = answer.partition(" — ")[0]
        described = next((one for one in options if one.startswith(choice)), choice)
        asked = (sentences(question) or [question])[-1]
        statement = Statement(
            text=f"{clip(plain(question), 160)} → {clip(described + answer[len(choice) :], 240)}",
            choice=clip(choice, 90),
            subject=offers.subject_of(asked) or clip(asked.rstrip("?？"), 90),
            alternative="; ".join(_label(one) for one in options if one != described and not _NO_ANSWER.match(one)),
            reason=answer.partition(" — ")[2],
            firm=True,
        )
        found.append(Finding(statement, "answered", cites_before=bool(options)))
    return found


def _sections(text: str) -> list[tuple[str, str]]:
    parts = _HEADING.split(text)
    return [(plain(title), body.strip()) for title, body in zip(parts[1::2], parts[2::2], strict=True)]


def stated(text: str, how: str) -> list[Finding]:
    """What a note or a plan states firmly about named tools, or declares to be decided."""
    found = []
    for sentence in sentences(text[: 4 * READ]):
        sentence = _NUMBER.sub("", sentence)
        if is_question(sentence) or wording.UNDECIDED.search(sentence):
            continue
        said = languages.read(sentence) or english.read(sentence)
        if (
            said
            and said.firm
            and (
                re.search("(?i)deci|chose|[决決]定", sentence) or catalogue.tools(said.choice) and len(said.choice) < 40
            )
        ):
            found.append(Finding(said, how))
    return found[:MOST]


def plan(text: str) -> list[Finding]:
    """An approved plan is one decision, and the tools that it picks are others."""
    said = [_NUMBER.sub("", sentence) for sentence in sentences(_HEADING.sub("", text[:READ]))]
    title = re.sub(
        r"(?i)^(?:implementation )?plan(?: to | for |\W+)|\W+(?:implementation )?plan$",
        "",
        next(iter(_sections(text)), ("",))[0],
    )
    aim = next((sentence for sentence in said if len(sentence) > 30 and not sentence.endswith(":")), "")
    summary = ". ".join(filter(None, (title, clip(aim, 220))))
    whole = [Finding(Statement(text=f"Plan: {summary}", choice=clip(title or aim, 90)), "planned")] if summary else []
    return whole + stated(text, "planned")


def record(text: str) -> tuple[Finding, str] | None:
    """The decision of a decision record in Nygard's form or MADR's, with its status in lower case."""
    sections = _sections(text)
    body = next((body for title, body in sections if re.fullmatch(r"(?i)(?:the )?decision(?: outcome)?\W*", title)), "")
    if not (said := sentences(body[:READ])[:2]):
        return None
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
    return Finding(statement, "documented"), status[1].lower() if status else "accepted"


def write_recorded(text: str, **given: str) -> str:
    """The text of the episode that holds a decision recorded by hand. `recorded` reads it back."""
    lines = [f"{_FIELDS[name]}: {' '.join(value.split())}" for name, value in given.items() if value.strip()]
    return "\n".join([" ".join(text.split()), *lines])


def recorded(text: str) -> Finding:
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
    return Finding(statement, "recorded", confidence=1.0)
