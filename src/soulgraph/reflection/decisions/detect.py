"""The decisions that one episode or one finding holds, as items that are not yet placed in a timeline."""

from dataclasses import asdict, fields
from typing import Any

from soulgraph.core.ids import make_id
from soulgraph.core.items import Item
from soulgraph.reflection.decisions import clauses, documents, prompts, rivalry
from soulgraph.reflection.decisions.statement import DetectedStatement, Statement, clip
from soulgraph.reflection.decisions.turns import EpisodeWithPrevious
from soulgraph.reflection.entities import catalogue
from soulgraph.reflection.findings import Knowledge

RECORDED = "decision"  # the `via` of an episode that holds a decision recorded by hand or by the host agent
MOST = 8  # decisions from one episode, so that all their ids are known without reading it
LONGEST = 420
READ = "read"  # the `how` of a decision that a model found
WRITTEN = ("recorded", "documented")  # the `how` of those that a model's reading does not replace

_ADOPTED = ("accepted", "approved", "adopted", "decided", "active", "implemented", "final", "done", "amended")
_LAPSED = ("superseded", "deprecated", "obsolete", "replaced")


def decision_id(episode_id: str, position: int = 0) -> str:
    return make_id("decision", episode_id, str(position))


def statement_of(item: Item) -> Statement:
    slots: dict[str, Any] = {
        field.name: item.data[field.name] for field in fields(Statement) if field.name in item.data
    }
    return Statement(text=item.text[item.data["heading"] :], **slots)


def decisions(turn: EpisodeWithPrevious) -> list[Item]:
    episode = turn.episode
    extra: dict[str, Any] = {}
    if episode.via == RECORDED:
        found, extra = [documents.recorded(episode.text)], {"attested": True}
    elif episode.via in ("document", "saved"):
        if record := documents.record(episode.text):
            found = [record[0]] if record[1] in (*_ADOPTED, *_LAPSED) else []
            extra = {"lapsed": True} if record[1] in _LAPSED else {"attested": True}
        else:
            found = documents.note(episode.text)
    elif episode.thread or episode.role != "user":
        found = []
    elif episode.via == "answer":
        found = documents.answers(episode.text, turn.heard)
    else:
        found = prompts.decisions(episode.own_words, turn.heard)
    return [_item(turn, position, one, extra) for position, one in enumerate(found[:MOST])]


def from_finding(finding: Knowledge) -> Item:
    """The model's sentence stands as it is, with no heading before it and no reason after it."""
    statement = Statement(
        text=finding.text,
        choice=finding.object,
        subject=finding.subject,
        alternative=finding.alternative,
        reason=finding.reason,
    )
    found = {"how": READ, "confidence": 0.9, "withdrawn_at": None, "heading": 0, "names": finding.replaces}
    return finding.derive(_slots(statement) | found | {"reading": make_id(finding.model_dump_json())})


def _slots(statement: Statement) -> dict[str, Any]:
    slots = {name: clip(value, 200) if isinstance(value, str) else value for name, value in asdict(statement).items()}
    del slots["text"]
    return slots | {"topic": rivalry.topic_of(statement)}


def _heading(statement: Statement, topic: str | None) -> str:
    """Names the tool and its kind, so that "database" finds "let's use postgres"."""
    tools = catalogue.tools(statement.choice, expected=True)
    if not clauses.is_tool(statement.choice):
        return ""
    if not catalogue.tools(statement.choice) and topic not in catalogue.topics(statement.subject)[0]:
        return ""  # an ordinary word, such as "linear", chosen for something that the tool of that name is not for
    return f"{tools[0].name} ({topic}): "


def worded(statement: Statement) -> tuple[str, dict[str, Any]]:
    """An item's text for a statement, and the data from which `statement_of` gets it back."""
    slots = _slots(statement)
    heading = _heading(statement, slots["topic"])
    return heading + clip(statement.text, LONGEST), slots | {"heading": len(heading)}


def _item(turn: EpisodeWithPrevious, position: int, one: DetectedStatement, extra: dict[str, Any]) -> Item:
    episode = turn.episode
    text, slots = worded(one.statement)
    sources = (episode.id, turn.before.id) if turn.before and one.cites_before else (episode.id,)
    confidence = 1.0 if one.how == "recorded" else 0.9
    found = {"how": one.how, "confidence": confidence, "withdrawn_at": episode.until, **extra}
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
