"""What a plain "yes" agrees to, in the agent's words."""

import re
from collections import Counter
from dataclasses import replace

from soulgraph.index.words import terms
from soulgraph.reflection.decisions import english, languages
from soulgraph.reflection.decisions.statement import Statement, clip, is_question, length, prose, sentences

READ = 3000  # characters at the end of the agent's turn, code aside
TELLING = 5  # terms that a sentence needs to say anything by itself

_OFFER = re.compile(
    r"(?i)\b(?:want me to|shall (?:i|we)|should (?:i|we)|would you like|if you want|i can|i could|we could|how about)\b"
    r"|要.*[吗嗎]"
)
_ADVICE = re.compile(
    r"(?i)\b(?:recommend\w*|suggest\w*|propos\w+|i'd|i would(?! not)|we should|next step|my (?:pick|vote|take)"
    r"|the (?:right|best|better|simplest|cleanest|real|proper)\b|the fix)\b|建[议議]|解法|只需要|改成"
)
_COURTESY = re.compile(
    r"(?i)^(?:if you(?:'d)? (?:want|like)(?: to continue)?,? (?:i can )?|i can |(?:do you )?want me to |shall i "
    r"|should i |would you like me to )(?:also )?"
)
_VAGUE = re.compile(r"(?i)^(?:\w+ ){0,3}(?:it|that|this|these|them|those|the (?:change|fix|edit|plan))\b")
_UNDERTAKING = re.compile(
    r"(?i)(?:\w+\W+){0,2}(?:i'm|i'll|i am|i will) (?!check|look|read|trac|inspect|start|first|review|run"
    r"|going to (?:check|inspect))"
)


def _plainly(sentence: str) -> str:
    return _COURTESY.sub("", sentence).rstrip("?？")


def _says_something(sentence: str) -> bool:
    text = _plainly(sentence)
    return length(text) >= (2 * TELLING if _VAGUE.match(text) else TELLING)


def _whole(said: list[str], position: int) -> str:
    """A sentence, with the start of the list that it opens."""
    sentence = said[position]
    return f"{sentence} {'; '.join(said[position + 1 : position + 4])}" if sentence.endswith((":", "：")) else sentence


def _most_telling(said: list[str]) -> str:
    """The sentence that gives advice, late in the turn, in the words that the rest of the turn uses most."""
    held = [set(terms(sentence)) for sentence in said]
    counts = Counter(term for words in held for term in words)

    def score(position: int) -> float:
        central = sum(counts[term] > 1 for term in held[position]) / (len(held[position]) + 4)
        return 1.5 * bool(_ADVICE.search(said[position])) + central + 0.5 * position / len(said)

    fit = [n for n, one in enumerate(said) if not one.startswith("|") and _says_something(_whole(said, n))]
    return _whole(said, max(fit, key=score)) if fit else ""


def proposal(turn: str) -> Statement | None:
    said = sentences(prose(turn)[-READ:])
    offered = [n for n in range(max(0, len(said) - 6), len(said)) if _OFFER.search(said[n]) or _ADVICE.search(said[n])]
    for sentence in (said[n] for n in reversed(offered)):
        found = english.read_proposal(sentence) or languages.read(sentence)
        if found and found.firm and not (is_question(sentence) and " or " in sentence):
            return replace(found, text=_plainly(sentence))
    last = _whole(said, offered[-1]) if offered else ""
    text = clip(_plainly(last if _says_something(last) else _most_telling(said) or last), 260)
    return Statement(text=text, choice=clip(text, 90)) if text else None


def offer(turn: str) -> str:
    """What the agent last offered to do, however vaguely."""
    return next((_plainly(one) for one in reversed(sentences(prose(turn)[-500:])) if _OFFER.search(one)), "")


def undertaking(reply: str) -> Statement | None:
    """What the agent then said it would do, which is often the clearest account of what was agreed."""
    for sentence in sentences(reply[:400])[:2]:
        if _UNDERTAKING.match(sentence) and length(sentence) >= 2 * TELLING:
            return Statement(text=clip(sentence, 260), choice=clip(sentence, 90))
    return None
