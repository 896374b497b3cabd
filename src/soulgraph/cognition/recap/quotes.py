"""Short quotes of a message for recaps, chosen without a model."""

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
# A sentence or heading that opens an account of unfinished work: "Next steps:", "Still failing is the export test."
_LEFT_TO_DO = re.compile(
    r"(?:^|(?<=[.!?] ))[^\w\n]*(?:(?:\w+ ){0,2}(?:next steps?|remaining (?:work|steps?|tasks?|issues?|items?)|"
    r"still (?:open|to do|failing|missing|needed)|left to do|not (?:yet )?done)\b|"
    r"(?:next|remaining|to-?do|follow-ups?|what's (?:left|next))[* ]*(?::|$)|下一步|[后後][续續]|待[办辦])",
    re.IGNORECASE | re.MULTILINE,
)
# The words of thanks and goodbyes.
_COURTESY = term_set("""
    thx ty cheers appreciate welcome glad happy pleasure anytime awesome excellent brilliant lovely amazing job stuff
    bye goodbye goodnight later soon tomorrow today tonight morning afternoon evening night day week weekend monday
    enjoy rest sleep bed lunch dinner break luck care talk chat catch call wrap sign head leave gotta enough lot
    ready whenever feel free reach else here pick
    謝謝 谢谢 感謝 感谢 辛苦了 再見 再见 晚安 明天見 明天见 不客氣 不客气 ありがとうございました お疲れ様でした
""")


def substance(text: str) -> int:
    """Count the words that name a subject, leaving out filler, routine words and courtesies."""
    found = term_set(text[:600]) - FILLER - ROUTINE - _COURTESY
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


def left_to_do(reply: str, most: int) -> str:
    """Return the start of the reply's last account of unfinished work, or "" if it has none."""
    reply = reply[-2 * READ :]
    starts = [match.start() for match in _LEFT_TO_DO.finditer(reply)]
    return one_line(" ".join(readable(reply[starts[-1] :])), most) if starts else ""


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
