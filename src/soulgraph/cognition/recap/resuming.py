"""Detects a prompt that asks to resume an earlier session."""

from soulgraph.graph import session_ends
from soulgraph.store.store import Store
from soulgraph.text.phrases import pattern

EARLY = 3  # prompts; later than that, "where were we?" means where this session had got to

_LEAD_IN = (  # "ok, can you "
    r"(?:(?:ok(?:ay)?|so|hi|hey|hello|right|alright|now|please|pls|can you|could you|can we|let'?s|good morning|"
    r"claude)\W+)*"
)
_EARLIER = (  # "from the last session"
    r"(?:(?:from |with |on )?(?:the |our |my )?(?:last|previous|prior|earlier) "
    r"(?:session|conversation|chat|time|task|work)"
    r"|(?:from )?yesterday(?:'s \w+)?|(?:from )?before)"
)
_CARRY_ON = r"(?:resume|continue|carry on|keep going|go on|pick (?:it |this )?up)"  # "carry on"
_BARE = pattern(  # "ok, continue"
    rf"{_LEAD_IN}(?:{_CARRY_ON}(?: (?:the |our |my )?work(?:ing)?)?|what(?:'s| is) next|catch me up"
    r"|[请請]?[继繼][续續]吧?|続けて(?:ください)?|続き(?:をお願い(?:します)?)?)(?:\W+(?:please|pls|thanks))?\W*"
)
_EXPLICIT = pattern(  # "where were we?"
    rf"^{_LEAD_IN}(?:(?:remind me\W+)?(?:where (?:was i|were we|i was|we were)|what (?:was i|were we|i was|we were) "
    rf"(?:doing|working on|up to))(?: at| again| {_EARLIER})?\s*(?:[?.!,]|$)"
    rf"|{_CARRY_ON} {_EARLIER}\s*(?:[?.!,]|please|$))"
    r"|\bwhere (?:did )?(?:we|i|you) (?:left|leave) (?:it |things )?off\b"
    r"|(?:上次|之前|[刚剛]才).{0,4}做到哪|どこまで(?:やった|進んだ|やりました)|前回の続き"
)


def asks_to_resume(store: Store, prompt: str, session: str | None) -> bool:
    prompt = prompt[:300].strip().replace("’", "'")
    is_explicit = _EXPLICIT.search(prompt)
    if not (is_explicit or _BARE.fullmatch(prompt)):
        return False
    if is_explicit:
        return session_ends.count_up_to(store.graph, session or "", "user", EARLY + 1) <= EARLY
    # Within a conversation, a bare "continue" is about that conversation.
    return not session_ends.count_up_to(store.graph, session or "", "assistant", 1)
