"""The decisions that one episode makes, as items that are not yet placed in a timeline."""

import re
from dataclasses import asdict, fields
from typing import Any

from soulgraph.graph.model import Item, make_id
from soulgraph.reflection.decisions import classifier, documents, english, offers, prompts, rivalry
from soulgraph.reflection.decisions.prompts import Finding
from soulgraph.reflection.decisions.statement import READ, Statement, clip, is_question, sentences
from soulgraph.reflection.decisions.turns import Turn
from soulgraph.reflection.entities import catalogue

RECORDED = "decision"  # the `via` of an episode that holds a decision recorded by hand or by the host agent
MOST = 8  # decisions from one episode, so that all their ids are known without reading it
LONGEST = 420

_MAY_CHOOSE = re.compile(r"\bI(?:['’]\w+| will| am)? (?:\w+ ){0,2}(?:us|go|went|cho|pick|opt|switch|settl|decid)")
_NOT_ADOPTED = ("proposed", "draft", "rejected", "withdrawn", "open", "pending")
_LAPSED = ("superseded", "deprecated", "obsolete", "replaced")


def decision_id(episode_id: str, position: int = 0) -> str:
    return make_id("decision", episode_id, str(position))


def statement_of(item: Item) -> Statement:
    slots: dict[str, Any] = {
        field.name: item.data[field.name] for field in fields(Statement) if field.name in item.data
    }
    return Statement(text=item.text[item.data["heading"] :], **slots)


def _agents_own(reply: str, answer: str) -> list[Finding]:
    """What an agent chose by itself, unless the person's next words refuse it."""
    if not _MAY_CHOOSE.search(reply[: 2 * READ]) or offers.REFUSAL.match(answer[:200]):
        return []
    said = (english.read_own(one) for one in sentences(reply[: 2 * READ]) if not is_question(one))
    return [Finding(statement, "agent", confidence=0.6) for statement in said if statement][:1]


def decisions(turn: Turn) -> list[Item]:
    episode = turn.episode
    extra: dict[str, Any] = {}
    if episode.via == RECORDED:
        found, extra = [documents.recorded(episode.text)], {"attested": True}
    elif episode.via in ("document", "saved"):
        if record := documents.record(episode.text):
            found = [] if record[1] in _NOT_ADOPTED else [record[0]]
            extra = {"lapsed": True} if record[1] in _LAPSED else {"attested": True}
        else:
            found = documents.stated(episode.text, "documented")
    elif episode.thread or episode.role == "system":
        found = []
    elif episode.via == "answer":
        found = documents.answers(episode.text, turn.heard)
    elif episode.via == "plan":
        found = documents.plan(episode.text) if turn.approved else []
    elif episode.role == "user":
        found = prompts.findings(turn, classifier.shipped())
    else:
        found = _agents_own(episode.text, turn.after.own_words if turn.after else "")
    return [_item(turn, position, finding, extra) for position, finding in enumerate(found[:MOST])]


def _heading(statement: Statement, topic: str | None) -> str:
    """Names the tool and its kind, so that "database" finds "let's use postgres"."""
    tools = catalogue.tools(statement.choice, expected=True)
    if not (tools and statement.firm):
        return ""
    if (
        not catalogue.tools(statement.choice)
        and statement.subject
        and topic not in catalogue.topics(statement.subject)[0]
    ):
        return ""  # an ordinary word, such as "linear", chosen for something that the tool of that name is not for
    return f"{tools[0].name} ({topic}): "


def worded(statement: Statement) -> tuple[str, dict[str, Any]]:
    """An item's text for a statement, and the data from which `statement_of` gets it back."""
    slots = {name: clip(value, 200) if isinstance(value, str) else value for name, value in asdict(statement).items()}
    del slots["text"]
    topic = rivalry.topic_of(statement)
    heading = _heading(statement, topic)
    return heading + clip(statement.text, LONGEST), slots | {"topic": topic, "heading": len(heading)}


def _item(turn: Turn, position: int, finding: Finding, extra: dict[str, Any]) -> Item:
    episode = turn.episode
    text, slots = worded(finding.statement)
    context = ((turn.before, finding.cites_before), (turn.after, finding.cites_after))
    sources = (episode.id, *(other.id for other, cited in context if other and cited))
    found = {"how": finding.how, "confidence": finding.confidence, "withdrawn_at": episode.until, **extra}
    return Item(
        id=decision_id(episode.id, position),
        kind="decision",
        group="raw",
        text=text,
        at=episode.at,
        project_id=episode.project_id,
        session=episode.session,
        sources=sources,
        # `reading` tells whether reading the episode again gives anything new, however the item was reworded since.
        data=slots | found | {"reading": make_id(repr((text, slots, extra, episode.until, sources)))},
    )
