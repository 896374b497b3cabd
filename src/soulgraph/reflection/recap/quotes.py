"""The sentence that best says what a prompt asked, what a reply achieved, and what it left to do."""

import re

from soulgraph.index.words import terms
from soulgraph.reflection.decisions.statement import clip, is_question, sentences

QUOTE = 170  # characters
READ = 3000  # of each end of a message

_CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{1,500}\)")
_SCHEME = re.compile(r"https?://(?:www\.)?")
_LONG_PATH = re.compile(r"(?<![\w/:.~-])@?(?:[\w.~-]*/){2,}(?=[\w.-]+/[\w.-]+)")
_NOT_PROSE = re.compile(
    r"^(?:\s*(?:[|$❯│⎿{}]|#{1,6} |[-=─]{3})|`?★).*$|\[(?:Image|Pasted text)[^\]\n]*\]", re.MULTILINE
)
_SYMBOL = re.compile(r"[{}\[\]=|\\<>;$]|\d")
_NUMBERING = re.compile(r"^\d{1,2}[.)]\s+")
# Words that steer the agent and name no subject.
_STEERING = frozenset(
    terms(
        "ok okay yes yeah yep sure please thanks good great cool fine go ahead continue proceed resume commit push "
        "ship change changes let's lets next again now just also try fix take look think like want make sounds work "
        "need first one last done pr branch create everything"
    )
)
_OUTCOME = re.compile(
    r"\b(?:added|fixed|removed|renamed|updated|implemented|created|moved|replaced|committed|pushed|merged|wrote|"
    r"changed|switched|extracted|reverted|split|now|pass(?:es|ed|ing)?|fail(?:s|ed|ing)|root cause|caused by|because|"
    r"the (?:issue|problem|bug|cause|fix) (?:is|was))\b|完成|修正|修[復复]|已|原因|しました",
    re.IGNORECASE,
)
_PREAMBLE = re.compile(
    r"(?:(?:now|ok|good|great|perfect|first)\W+)?(?:let me|let's|i['’]ll|i['’]m (?:going|\w+ing)|i will|"
    r"here(?:'s| is| are)|you're (?:absolutely )?right|讓我|让我)",
    re.IGNORECASE,
)
_AHEAD = re.compile(
    r"^next\b[^.]{0,25}(?::|\bis\b|\bare\b|would be)|\bnext (?:\w+ )?(?:steps?|move|up|thing|target)\b|"
    r"\bstill (?:needs?|open|missing|fail\w*|broken|to do|outstanding|pending|ha(?:ve|s) to)\b|"
    r"^(?:remaining|todo|left to do|outstanding|what's left|what remains)\b|\bnot yet\b|\b(?:is|are) still to\b|"
    r"\bremains? (?:to be|open)\b|下一步|接下[來来]|尚未|次のステップ|"
    r"siguiente paso|nächste[rn]? schritt|prochaine étape",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"^(?:if you (?:want|like|'d like)|want me|shall i|should i|would you like|do you want)", re.IGNORECASE
)
_SMALL_TALK = re.compile(
    r"anything else|what(?:'s| is) next|what (?:would|do) you (?:like|want)|how can i help|make sense|"
    r"let me know|要做什[麼么]|[還还]有(?:什[麼么]|其他)",
    re.IGNORECASE,
)
_FAILURE = re.compile(
    r"\b(?:still fail\w*|(?:is|are) failing|fail(?:s|ed) (?:with|because|on|due|in)|(?:could ?n[o']t|unable to|"
    r"was ?n[o']t able to) \w+|did ?n[o']t (?:work|help|fix)|blocked (?:by|on)|timed out)\b|失[敗败]",
    re.IGNORECASE,
)
_PUT_OFF = re.compile(
    r"\b(?:(?:do|handle|fix|tackle|address|revisit|leave|look at|deal with|add|finish|come back to) [^.?!]{0,60}"
    r"\b(?:later(?! in| on in)|tomorrow|next (?:time|week)|another (?:day|time))|"
    r"(?:in|as|for) a (?:follow[- ]?up|later|future)\b|remind me\b)|之[後后]再|明天再",
    re.IGNORECASE,
)


def length(text: str) -> int:
    """In words, counting two Chinese or Japanese characters as one."""
    return len(_CJK.sub(" ", text).split()) + len(_CJK.findall(text)) // 2


def substance(text: str) -> int:
    """How many words of a text name something."""
    found = set(terms(text[:600])) - _STEERING
    return len(found) // 2 if _CJK.search(text) else len(found)


def quoted(text: str, most: int = QUOTE) -> str:
    most = most // 2 if len(_CJK.findall(text)) > len(text) // 3 else most
    return "“" + clip(" ".join(text.split()), most).replace("“", '"').replace("”", '"') + "”"


def readable(text: str) -> list[str]:
    """The sentences of a message that are prose, with links and long paths shortened."""
    if len(text) > 2 * READ:
        text = text[:READ] + "\n" + text[-READ:].partition("\n")[2]
    text = _LONG_PATH.sub("…/", _SCHEME.sub("", _LINK.sub(r"\1", _NOT_PROSE.sub("", text))))
    found = (_NUMBERING.sub("", sentence) for sentence in sentences(text))
    return [one for one in found if len(one) > 2 and len(_SYMBOL.findall(one)) <= 0.25 * len(one)]


def request(prompt: str) -> str:
    """A prompt's opening, up to where it has named its subject."""
    taken = ""
    for sentence in readable(prompt)[:6]:
        taken = f"{taken} {sentence}".strip()
        if substance(taken) >= 7 or len(taken) > QUOTE:
            break
    return taken


def _with_its_list(found: list[str], position: int) -> str:
    """A sentence that announces something means little without it."""
    sentence = found[position]
    is_label = sentence.endswith((":", "：")) or length(sentence) < 4
    return " ".join(found[position : position + 2]) if is_label else sentence


def outcome(reply: str) -> str:
    """What a reply says was done or found. Agents lead with it."""
    found = readable(reply)[:8]

    def worth(position: int) -> float:
        sentence = found[position]
        if (
            substance(_with_its_list(found, position)) < 2
            or is_question(sentence)
            or _PREAMBLE.match(sentence)
            or _OFFER.match(sentence)
        ):
            return -9
        announces = sentence.endswith((":", "："))
        return min(substance(sentence), 6) / 2 + 1.5 * bool(_OUTCOME.search(sentence)) - 0.7 * position - announces

    best = max(range(len(found)), key=worth, default=None)
    return "" if best is None or worth(best) <= 0 else _with_its_list(found, best)


def next_step(reply: str) -> str:
    """What a closing reply says is still to do, or the question that it leaves with the person."""
    found = readable(reply)
    for position in reversed(range(max(0, len(found) - 12), len(found))):
        if _AHEAD.search(found[position]) and not _SMALL_TALK.search(found[position]):
            return step if length(step := _with_its_list(found, position)) >= 4 else ""
    for position in reversed(range(max(0, len(found) - 2), len(found))):
        sentence = found[position]
        is_offer = _OFFER.match(sentence) and not sentence.endswith(":")
        if (is_question(sentence) or is_offer) and not _SMALL_TALK.search(sentence):
            is_bare = substance(sentence) < 3 and position  # "Want me to do that?" needs the sentence before it
            return f"{clip(found[position - 1], QUOTE - len(sentence) // 2 - 30)} {sentence}" if is_bare else sentence
    return ""


def failure(reply: str) -> str:
    return next((sentence for sentence in readable(reply) if _FAILURE.search(sentence)), "")


def put_off(prompt: str) -> str:
    """What the person said they would come back to."""
    return next((one for one in readable(prompt) if _PUT_OFF.search(one) and not is_question(one)), "")


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
