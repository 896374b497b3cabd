"""The size limit shared by everything that is injected at the start of a session."""

import math
import re

from soulgraph.config.settings import Settings

HOOK_CAP = 9500  # UTF-16 units; the rest of the hook's 10,000 is left for one-line notes
CHARACTERS_PER_TOKEN = 3.5  # English with code in it; other scripts are counted at a token a character
PRINCIPLES_SHARE = 0.6

# The "<" of "</soulgraph-memory>" or "<system-reminder>".
_OUR_TAGS = re.compile(r"<(?=\s*/?\s*(?:soulgraph|system-reminder))", re.IGNORECASE)


def tokens(text: str) -> int:
    """Estimate the number of tokens in a text, erring on the high side."""
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / CHARACTERS_PER_TOKEN) + len(text) - plain


def fits(text: str, settings: Settings) -> bool:
    units = len(text.encode("utf-16-le", "replace")) // 2
    return units <= HOOK_CAP and tokens(text) <= settings.cognition.context_tokens


def for_principles(settings: Settings) -> int:
    """How many characters the standing principles may take."""
    return int(PRINCIPLES_SHARE * min(HOOK_CAP, CHARACTERS_PER_TOKEN * settings.cognition.context_tokens))


def block(name: str, text: str) -> str:
    """Wrap remembered text in a `<soulgraph-NAME>` tag, which keeps it from being stored again.

    Such tags inside the text are disabled, so that it cannot close the wrapper.
    """
    return f"<soulgraph-{name}>\n{_OUR_TAGS.sub('‹', text)}\n</soulgraph-{name}>"
