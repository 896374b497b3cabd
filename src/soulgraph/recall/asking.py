"""The lines that soulgraph adds to a prompt to ask for something: a rule's wording, or its confirmation."""

from soulgraph.config.sections.principles import Section
from soulgraph.recall.principles import relevant
from soulgraph.reflection import budget
from soulgraph.reflection.principles.model import Principle
from soulgraph.reflection.signals.detector import shipped
from soulgraph.reflection.signals.features import Turn
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.store.store import Store

_ASKED = "principles:asked"
_INVITING = 0.5  # stricter than the detector's own threshold, since each invitation spends one of the day's few nudges
_LONGEST = 2000  # characters; a longer prompt is a brief or a paste, and judging it would slow the hook
_INVITATION = (
    "If this message states a lasting rule about how to work, record it with soulgraph's record_correction tool, as "
    "one "
    "short instruction with the person's exact words as the quote. Otherwise ignore this line."
)


def nudge(store: Store, prompt: str, project_id: str | None, cwd: str | None, *, interactive: bool) -> str:
    """At most one line, and usually none."""
    if not interactive or not store.nudges.left:
        return ""
    bearing = [one for one in relevant(store, prompt, project_id, cwd) if isinstance(one, Principle)]
    asked = store.state.get(_ASKED, [])
    for principle in bearing:
        is_doubted = principle.data["stale"] or (
            principle.status == "mature" and principle.origin in ("learned", "agent")
        )
        key = f"{principle.id}:{principle.status}"
        if is_doubted and key not in asked and store.nudges.take(interactive=interactive):
            store.state.set(_ASKED, [*asked, key])
            return budget.block("note", postscript(principle))
    if store.settings.section(Section).invitations and _may_hold_a_rule(prompt, bearing):
        return budget.block("note", _INVITATION) if store.nudges.take(interactive=interactive) else ""
    return ""


def postscript(principle: Principle) -> str:
    """The person confirms with a command of their own, so that no agent can approve a principle for them."""
    key = principle.id[:8]
    question = (
        "has not come up for a long time. Keep it with" if principle.data["stale"] else "is unconfirmed. Keep it with"
    )
    return (
        f'End your reply with this postscript, once: P.S. The principle "{principle.text}" {question} '
        f"`soulgraph principles approve {key}`, or drop it with `soulgraph principles reject {key}`."
    )


def _may_hold_a_rule(prompt: str, known: list[Principle]) -> bool:
    if len(prompt) > _LONGEST:
        return False
    turn = Turn(prompt, reply="…", earlier="…")
    asks = [one.text for one in turn.instructions if one.form in ("standing", "manner", "preference")]
    is_new = any(all(len(subjects(text) & subjects(one.text)) < 2 for one in known) for text in asks)
    return is_new and shipped().judge(turn).lasting >= _INVITING
