"""Search terms: the stemmed words of a text, and the lists of words that carry little meaning.

The index stores what `terms` gives. After a change to that, raise `FORMAT` in index/index.py.
"""

import re
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

# Scripts written without spaces (Thai, Lao, Myanmar, Khmer, kana, Han), and Hangul, whose endings are glued to words.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A letter or digit of any other script. Python's \w leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:[-_./\\:'’]{{1,2}}{_LETTER}+)*")  # "café", "src/a.py", "数据库"
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+(?:[-_./\\:']{1,2}[A-Za-z0-9]+)*")  # "src/a.py"; three times as fast
_NON_ASCII_LETTER = re.compile(r"[^\x00-\x7f\u2000-\u2018\u201a-\u206f\u2190-\u27bf]")  # "é", but not "—" or "→"
_UNSPACED_START = re.compile(f"[{_UNSPACED}]")  # "数"
_CYRILLIC_START = re.compile("[\u0400-\u04ff]")  # "м"
_ACCENT = re.compile("[\u0300-\u036f]")  # the accent of a decomposed "é"
_JOINT = re.compile(r"[-_./\\:'’]+")  # the "_" of "tax_rules"
_SLASH = re.compile(r"[/\\:]+")  # the "/" of "src/a.py"
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+")  # each part of "parseHTTPHeader"
_CONTRACTION = re.compile(r"(?i)(?:n['’]t|['’](?:s|d|m|ll|re|ve))$")  # the end of "we'll"
_LONGEST = 120  # anything longer is encoded data, which nobody types into a search

_STOP_WORDS = """
    a about after again all also am an and any are as at be because been before being both but by ca can could did do
    does doing dont for from had has have having he her here hers him his how i if im in into is it its just me my no
    nor not of on or our ours she should so some such than that the their theirs them then there these they this those
    to too us very was we were what when where which while who whom whose why will with wo would you your yours
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())

# The stemmer only strips endings, so it never joins "built" to "build".
_IRREGULAR = """
    began:begin begun:begin bought:buy broke:break broken:break brought:bring built:build came:come caught:catch
    children:child chose:choose chosen:choose drew:draw drawn:draw drove:drive ate:eat felt:feel flew:fly forgot:forget
    forgotten:forget found:find froze:freeze frozen:freeze gave:give given:give gone:go got:get gotten:get grew:grow
    held:hold hid:hide hidden:hide hung:hang indices:index kept:keep knew:know known:know lost:lose made:make
    meant:mean met:meet paid:pay ran:run rebuilt:rebuild rewrote:rewrite rewritten:rewrite said:say saw:see seen:see
    sent:send shown:show sold:sell spent:spend spoke:speak stuck:stick taught:teach thought:think threw:throw
    thrown:throw told:tell took:take taken:take went:go won:win wrote:write written:write
"""
_BASE_FORMS = dict(pair.split(":") for pair in _IRREGULAR.split())


_ENGLISH, _RUSSIAN = Stemmer("english", 0), Stemmer("russian", 0)  # 0: no cache, which threads could not share


def terms(text: str) -> list[str]:
    """The search terms of a text, in order and with repeats.

    Words are lower-cased and stemmed, and stop words are dropped. An identifier or path gives itself and its parts.
    A script without spaces gives each pair of neighbouring characters.
    """
    return [term for token in _tokens(text) for term in _expand(token)]


def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def terms_by_word(text: str) -> list[tuple[str, ...]]:
    """The same terms, grouped by the word, identifier or path that gave them."""
    return list(map(_expand, _tokens(text)))


def _tokens(text: str) -> list[str]:
    if text.isascii() or not _NON_ASCII_LETTER.search(text):
        return _ASCII_TOKEN.findall(text)
    return _TOKEN.findall(unicodedata.normalize("NFKC", text))


def with_characters(found: list[str]) -> list[str]:
    """These terms, and singly each Han character in them: many Chinese words are one character, or are shortened."""
    pairs = [term for term in found if len(term) == 2 and is_unspaced(term)]
    characters = [
        character
        for pair, following in zip(pairs, [*pairs[1:], " "], strict=False)
        for character in (pair[0] if following[0] == pair[1] else pair)
    ]
    return found + [character for character in characters if "\u3400" <= character <= "\u9fff"]


def is_unspaced(term: str) -> bool:
    """Whether a term is a pair of characters rather than a word."""
    return term >= "\u0e00" and _UNSPACED_START.match(term) is not None


def _expand(token: str) -> tuple[str, ...]:
    if token >= "\u0e00" and is_unspaced(token):
        return tuple(token[i : i + 2] for i in range(max(1, len(token) - 1)))
    if len(token) > _LONGEST:
        return tuple(term for piece in _JOINT.split(token) if len(piece) <= _LONGEST for term in _spaced(piece))
    return _spaced(token)


@lru_cache(maxsize=20_000)
def _spaced(token: str) -> tuple[str, ...]:
    token = _CONTRACTION.sub("", token)
    pieces = _JOINT.split(token)
    found = []
    if len(pieces) > 1:
        segments = _SLASH.split(token)
        found.append("/".join(segments).lower())
        if len(segments) > 1:
            found += [segment.lower() for segment in segments if _JOINT.search(segment)]
    for piece in pieces:
        humps = _HUMP.findall(piece) if piece.isascii() and piece.isalpha() else []
        for word in [piece, *humps] if len(humps) > 1 else [piece]:
            if word and (word := word.lower()) not in STOP_WORDS:
                found.append(_stem(word))
    return tuple(found)


def _stem(word: str) -> str:
    if _CYRILLIC_START.match(word):
        return str(_RUSSIAN.stemWord(word))
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFD", word)) or word
    return str(_ENGLISH.stemWord(_BASE_FORMS.get(word, word)))


# Unlike the stop words, these are indexed. Each user decides whether to drop them or to give them less weight.
# Words that frame a request and say nothing of its subject: "please take a look".
FILLER = term_set("""
    please pls thanks thank help want need like now still already ever earlier previously remember recall remind
    decide agree conclude end up land settle pick choose reason cause happen wrong problem look take make sure get go
    ahead thing way kind something anything everything one right really actually exactly even instead rather tell say
    mention think supposed ok okay yes yeah yep nope let lets new back out off good great fine nice cool perfect sounds
    maybe try continue proceed done next well much more first see know
""")
# Steps of any day's work, which alone name no subject: "commit and push".
ROUTINE = term_set("""
    commit push pull merge rebase branch pr review fix run test check change update add create open write build lint
    issue comment address work implement plan code file main git ci error fail pass revert remove delete start stop
    finish apply option step phase task summary status description message latest current last time local
    提交 繼續 继续 修正 修改 測試 测试 執行 执行 可以
""")
