"""Detection of the decisions in one episode or one finding. They are not yet placed in a timeline."""

from dataclasses import replace
from typing import Literal, TypedDict

from soulgraph.core.ids import make_id
from soulgraph.core.items import Decision
from soulgraph.reflection.decisions import clauses, documents, prompts, rivalry
from soulgraph.reflection.decisions.statement import DetectedStatement, Statement
from soulgraph.reflection.decisions.turns import EpisodeWithPrevious
from soulgraph.reflection.findings import Knowledge
from soulgraph.text import catalogue
from soulgraph.text.clipping import clip

RECORDED = "decision"  # the `via` of an episode that holds a decision recorded by hand or by the host agent
MOST = 8  # decisions from one episode, so that all their ids are known without reading it
LONGEST, LONGEST_SLOT = 420, 200  # characters
WRITTEN = ("recorded", "documented")  # the `how` of the decisions that a model's reading does not replace

# Statuses of a decision record (ADR).
_ADOPTED = ("accepted", "approved", "adopted", "decided", "active", "implemented", "final", "done", "amended")
_LAPSED = ("superseded", "deprecated", "obsolete", "replaced")


class _Slots(TypedDict):
    """The fields of a `Decision` that come from the parts of its statement."""

    choice: str
    subject: str
    alternative: str
    reason: str
    stance: Literal["adopt", "keep", "drop"]
    change: bool
    firm: bool
    topic: str | None


class _RecordStatus(TypedDict, total=False):
    attested: bool
    lapsed: bool


def decision_id(episode_id: str, position: int = 0) -> str:
    return make_id("decision", episode_id, str(position))


def statement_of(decision: Decision) -> Statement:
    return Statement(
        text=decision.text[decision.heading_length :],
        choice=decision.choice,
        subject=decision.subject,
        alternative=decision.alternative,
        reason=decision.reason,
        stance=decision.stance,
        change=decision.change,
        firm=decision.firm,
    )


def decisions(turn: EpisodeWithPrevious) -> list[Decision]:
    """Return the decisions that a turn states, found without a model."""
    episode = turn.episode
    record_status: _RecordStatus = {}
    if episode.via == RECORDED:
        found, record_status = [documents.recorded(episode.text)], {"attested": True}
    elif episode.via in ("document", "saved"):
        if record := documents.record(episode.text):
            statement, status = record
            found = [statement] if status in (*_ADOPTED, *_LAPSED) else []
            record_status = {"lapsed": True} if status in _LAPSED else {"attested": True}
        else:
            found = documents.note(episode.text)
    elif episode.thread or episode.role != "user":
        found = []
    elif episode.via == "answer":
        found = documents.answers(episode.text, turn.previous_reply)
    else:
        found = prompts.decisions(episode.own_words, turn.previous_reply)
    return [_item(turn, position, one, record_status) for position, one in enumerate(found[:MOST])]


def from_finding(finding: Knowledge) -> Decision:
    """Build a decision from a model's finding. Its sentence is used unchanged, with no heading or reason added."""
    statement = Statement(
        text=finding.text,
        choice=finding.object,
        subject=finding.subject,
        alternative=finding.alternative,
        reason=finding.reason,
    )
    return Decision(
        **finding.item_fields(),
        **_slots(statement),
        how="read",
        confidence=0.9,
        named_as_replaced=finding.replaces,
        fingerprint=make_id(finding.model_dump_json()),
    )


def reworded(decision: Decision, text: str) -> Decision:
    """Return a decision in the person's own words. Its parts are read from those, but a subject may stay."""
    if text == decision.text:
        return decision
    statement = documents.slots(text)
    slots = _slots(replace(statement, subject=statement.subject or decision.subject))
    return replace(decision, text=text, **slots, heading_length=0, fingerprint=make_id(decision.fingerprint, text))


def _slots(statement: Statement) -> _Slots:
    return {
        "choice": clip(statement.choice, LONGEST_SLOT),
        "subject": clip(statement.subject, LONGEST_SLOT),
        "alternative": clip(statement.alternative, LONGEST_SLOT),
        "reason": clip(statement.reason, LONGEST_SLOT),
        "stance": statement.stance,
        "change": statement.change,
        "firm": statement.firm,
        "topic": rivalry.topic_of(statement),
    }


def _heading(statement: Statement, topic: str | None) -> str:
    """Return a prefix that names the chosen tool and its topic, or "" if the choice is not a known tool.

    It lets a search for "database" find "let's use postgres".
    """
    tools = catalogue.tools(statement.choice, expected=True)
    if not clauses.is_tool(statement.choice):
        return ""
    if not catalogue.tools(statement.choice) and topic not in catalogue.topics(statement.subject)[0]:
        return ""  # an ordinary word, such as "linear", chosen for something that the tool of that name is not for
    return f"{tools[0].name} ({topic}): "


def _item(turn: EpisodeWithPrevious, position: int, one: DetectedStatement, record_status: _RecordStatus) -> Decision:
    episode, slots = turn.episode, _slots(one.statement)
    heading = _heading(one.statement, slots["topic"])
    text = heading + clip(one.statement.text, LONGEST)
    sources = (episode.id, turn.before.id) if turn.before and one.cites_before else (episode.id,)
    return Decision(
        id=decision_id(episode.id, position),
        text=text,
        at=episode.at,
        project_id=episode.project_id,
        session=episode.session,
        sources=sources,
        **slots,
        **record_status,
        heading_length=len(heading),
        how=one.how,
        confidence=1.0 if one.how == "recorded" else 0.9,
        withdrawn_at=episode.until,
        fingerprint=make_id(repr((text, {**slots, "heading": len(heading)}, record_status, episode.until, sources))),
    )
