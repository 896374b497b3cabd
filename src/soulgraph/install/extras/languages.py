"""How much of a history the multilingual embedding model would recall better. docs/recall.md has the measurements."""

from collections.abc import Iterable

from soulgraph.text.sentences import CODE_SPAN, prose, word_count
from soulgraph.text.terms import is_unspaced

FEWEST_WORDS = 6  # a shorter prompt does not show its language
# About a third of the words of any English sentence are among these. "a", "in" and "was" are common elsewhere too.
_ENGLISH_WORDS = """
    the to of and it is that this for you we with be are not can what why how should have from or but if there at my
    please let's it's don't does did when which all just now then them they our your up out about would could
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_LEAST_ENGLISH = 0.1  # of a prompt's words


def share_helped(prompts: Iterable[str]) -> float:
    """Return the share of prompts that are not English, and are in a script with spaces between its words.

    Chinese and the like are matched by pairs of characters, and the model adds nothing to that.
    """
    texts = (CODE_SPAN.sub("", prose(prompt)).lower() for prompt in prompts)
    helped = [_is_helped(text) for text in texts if word_count(text) >= FEWEST_WORDS]
    return sum(helped) / len(helped) if helped else 0


def _is_helped(text: str) -> bool:
    if any(map(is_unspaced, text)):
        return False
    words = [word.strip('.,!?:;()"') for word in text.split()]
    return sum(word in _ENGLISH for word in words) < _LEAST_ENGLISH * len(words)
