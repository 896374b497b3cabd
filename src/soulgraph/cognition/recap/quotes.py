"""Short quotes of a message, chosen by position. What a message means is left to a model's reading."""

import re

from soulgraph.reflection.decisions.statement import sentences
from soulgraph.text import clipping
from soulgraph.text.clipping import clip
from soulgraph.text.terms import FILLER, ROUTINE, term_set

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


def length(text: str) -> int:
    """In words, counting two Chinese or Japanese characters as one."""
    return len(_CJK.sub(" ", text).split()) + len(_CJK.findall(text)) // 2


def substance(text: str) -> int:
    """How many words of a text name something."""
    found = term_set(text[:600]) - FILLER - ROUTINE
    return len(found) // 2 if _CJK.search(text) else len(found)


def _room(text: str, most: int) -> int:
    """Chinese, Japanese and Korean say as much in half the characters."""
    return most // 2 if len(_CJK.findall(text)) > len(text) // 3 else most


def one_line(text: str, most: int) -> str:
    return clipping.one_line(text, _room(text, most))


def quoted(text: str, most: int = QUOTE) -> str:
    return "“" + one_line(text, most).replace("“", '"').replace("”", '"') + "”"


def readable(text: str) -> list[str]:
    """The sentences of a message that are prose, with links and long paths shortened."""
    if len(text) > 2 * READ:
        text = text[:READ] + "\n" + text[-READ:].partition("\n")[2]
    text = _LONG_PATH.sub("…/", _SCHEME.sub("", _LINK.sub(r"\1", _NOT_PROSE.sub("", text))))
    found = (_NUMBERING.sub("", sentence) for sentence in sentences(text))
    return [one for one in found if len(one) > 2 and len(_SYMBOL.findall(one)) <= 0.25 * len(one)]


def opening(message: str) -> str:
    """The first sentences, up to where they have named a subject."""
    taken = ""
    for sentence in readable(message)[:6]:
        taken = f"{taken} {sentence}".strip()
        if substance(taken) >= 7 or len(taken) > QUOTE:
            break
    return taken


def both_ends(reply: str, most: int) -> str:
    """A reply in at most so many characters. Agents lead with the result, and close with what is left to do."""
    found = readable(reply)
    whole = " ".join(found)
    most = _room(whole, most)
    if len(whole) <= most or len(found) == 1:
        return clip(whole, most)
    ending = found.pop()
    while len(found) > 1 and len(found[-1]) + len(ending) < most // 2:
        ending = f"{found.pop()} {ending}"
    ending = clip(ending, most // 2)
    return f"{clip(' '.join(found), most - len(ending) - 3).removesuffix('…')} … {ending}"


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
