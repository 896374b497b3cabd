"""Short quotes of a message for recaps, chosen by position and not by meaning."""

import re

from soulgraph.text import clipping
from soulgraph.text.clipping import clip
from soulgraph.text.sentences import CJK, plain, prose, sentences
from soulgraph.text.terms import FILLER, ROUTINE, term_set

QUOTE = 170  # characters
READ = 3000  # characters read at each end of a message

_LINK = re.compile(r"\[([^\]\n]{1,200})\]\([^)\n]{1,500}\)")  # "[the docs](https://example.org)"
_SCHEME = re.compile(r"https?://(?:www\.)?")  # "https://www."
_LONG_PATH = re.compile(r"(?<![\w/:.~-])@?(?:[\w.~-]*/){2,}(?=[\w.-]+/[\w.-]+)")  # the "/home/me/" of "/home/me/a/b.py"
_NOT_QUOTED = re.compile(r"^(?:\s*#{1,6} |`?★).*$|\[(?:Image|Pasted text)[^\]\n]*\]", re.MULTILINE)  # "## Summary"


def substance(text: str) -> int:
    """Count the words that name a subject, leaving out filler and routine words."""
    found = term_set(text[:600]) - FILLER - ROUTINE
    return len(found) // 2 if CJK.search(text) else len(found)


def _room(text: str, most: int) -> int:
    """Return the length to allow. It is halved for Chinese, Japanese and Korean, which need fewer characters."""
    return most // 2 if len(CJK.findall(text)) > len(text) // 3 else most


def one_line(text: str, most: int) -> str:
    return clipping.one_line(text, _room(text, most))


def quoted(text: str, most: int = QUOTE) -> str:
    return "“" + one_line(text, most).replace("“", '"').replace("”", '"') + "”"


def readable(text: str) -> list[str]:
    """The sentences of a message that are prose, with links and long paths shortened."""
    text = _NOT_QUOTED.sub("", _LINK.sub(r"\1", text))
    text = _LONG_PATH.sub("…/", _SCHEME.sub("", prose(text, READ, READ)))
    return [plain(sentence) for sentence in sentences(text) if len(sentence) > 2]


def opening(message: str) -> str:
    """The first sentences, up to where they have named a subject."""
    taken = ""
    for sentence in readable(message)[:6]:
        taken = f"{taken} {sentence}".strip()
        if substance(taken) >= 7 or len(taken) > QUOTE:
            break
    return taken


def both_ends(reply: str, most: int) -> str:
    """Shorten a reply to its start, where agents give the result, and its end, where they say what is left."""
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
