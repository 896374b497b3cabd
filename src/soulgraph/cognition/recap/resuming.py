"""Whether a prompt asks to take up an earlier session."""

import re

from soulgraph.graph import periods
from soulgraph.store.store import Store

EARLY = 3  # prompts; later than that, "where were we?" means where this session had got to

_EASING = (
    r"(?:(?:ok(?:ay)?|so|hi|hey|hello|right|alright|now|please|pls|can you|could you|can we|let'?s|good morning|"
    r"claude)\W+)*"
)
_EARLIER = (
    r"(?:(?:from |with |on )?(?:the |our |my )?(?:last|previous|prior|earlier) "
    r"(?:session|conversation|chat|time|task|work)"
    r"|(?:from )?yesterday(?:'s \w+)?|(?:from )?before)"
)
_CARRY_ON = r"(?:resume|continue|carry on|keep going|go on|pick (?:it |this )?up)"
_BARE = re.compile(
    rf"{_EASING}(?:{_CARRY_ON}(?: (?:the |our |my )?work(?:ing)?)?|what(?:'s| is) next|catch me up|continúa|continuar|"
    r"weiter(?:machen)?|mach weiter|continuons|reprends|"
    r"[请請]?[继繼][续續]吧?|続けて(?:ください)?|続き(?:をお願い(?:します)?)?)"
    r"(?:\W+(?:please|pls|thanks))?\W*",
    re.IGNORECASE,
)
_OUTRIGHT = re.compile(
    rf"^{_EASING}(?:(?:remind me\W+)?(?:where (?:was i|were we|i was|we were)|what (?:was i|were we|i was|we were) "
    rf"(?:doing|working on|up to))(?: at| again| {_EARLIER})?\s*(?:[?.!,]|$)|"
    rf"{_CARRY_ON} {_EARLIER}\s*(?:[?.!,]|please|$))|"
    r"\bwhere (?:did )?(?:we|i|you) (?:left|leave) (?:it |things )?off\b|"
    r"dónde (?:nos quedamos|me quedé|lo dejamos)|"
    r"wo (?:waren wir|war ich) stehen|où en (?:étions|étais|était)|"
    r"(?:上次|之前|[刚剛]才).{0,4}做到哪|どこまで(?:やった|進んだ|やりました)|前回の続き",
    re.IGNORECASE,
)


def asks_to_resume(store: Store, prompt: str, session: str | None) -> bool:
    prompt = prompt[:300].strip().replace("’", "'")
    is_outright = _OUTRIGHT.search(prompt)
    if not (is_outright or _BARE.fullmatch(prompt)):
        return False
    so_far = periods.size(store.graph, session or "")
    # Within a conversation, a bare "continue" is about that conversation.
    return bool(so_far["prompts"] <= EARLY if is_outright else not so_far["replies"])
