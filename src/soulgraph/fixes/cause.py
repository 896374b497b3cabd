"""Finds the sentence in which an agent explained why its command had failed."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from soulgraph.core.items import Episode
from soulgraph.fixes.fix import Fix
from soulgraph.fixes.signature import without_paths
from soulgraph.text.sentences import has_question_mark, prose, sentences
from soulgraph.text.terms import FILLER, ROUTINE, term_set

NEEDED = 2  # a sentence scores one for each term that it shares with the error or the fix, and one if it gives a reason

_ANNOUNCEMENT = re.compile(r"(?i)(?:now,? )?(?:let me|let['’]s|i['’](?:m|ll)|i (?:will|need to))\b")  # "Let me check"
_PLAN = re.compile(r"[,;] (?:so |and )?I(?:'m|'ll| will)\b.*")  # the end of "The lock is stale, so I'm removing it."
_REASON = re.compile(r"(?i)\b(?:because|caused?|due to|since|so|needs?|requires?|issue is|problem is)\b|因為|因为|原因")


class Cause(NamedTuple):
    sentence: str
    said_in: Episode


def stated(fix: Fix, messages: Iterable[Episode]) -> Cause | None:
    """Return the sentence of the agent that says the most about the error and its fix, if any says enough."""
    replies = (one for one in messages if one.role == "assistant" and one.at > fix.failure.at)
    remedy = " ".join((*fix.change.added, *(word for step in fix.ran for word in step.words)))
    wanted = term_set(f"{without_paths(fix.failure.error or '')} {remedy}") - FILLER - ROUTINE

    def score(cause: Cause) -> int:
        shared, gives_reason = len(wanted & term_set(cause.sentence)), bool(_REASON.search(cause.sentence))
        if cause.said_in.at > fix.gone_at:  # by now the agent may be speaking of something else
            return shared if gives_reason else 0
        return shared + gives_reason

    said = (
        Cause(_PLAN.sub(".", sentence), reply)
        for reply in replies
        for sentence in sentences(prose(reply.text, 600, 0))
        if not sentence.startswith("`") or not sentence.endswith("`")
    )
    claims = (one for one in said if not _ANNOUNCEMENT.match(one.sentence) and not has_question_mark(one.sentence))
    best = max(claims, key=score, default=None)
    return best if best and score(best) >= NEEDED else None
