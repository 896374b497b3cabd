"""The subject terms of a sentence, and their weights for comparing sentences."""

import re
from functools import lru_cache

from soulgraph.text.terms import FILLER, ROUTINE, is_unspaced, term_set, terms

# Phrases that are rewritten before stemming, so that different wordings of one subject share a term.
_REWRITES = [
    (re.compile(source), word)
    for source, word in (
        (r"\b(?:pull|merge) requests?\b|\bprs\b", "pr"),
        (r"\btest suite\b|\bunit tests?\b", "test"),
        (r"\btoo (?:long|much (?:text|detail|explanation))\b|\bwalls? of text\b|\bto the point\b|\btl;?dr\b", "short"),
        (r"\btype (?:hints?|annotations?)\b|\btypehints?\b", "type annotation"),
        (r"\b(snake|camel|kebab|pascal)[ _-]?case\b", r"\1case"),
        (r"\b(?:change ?log|release notes)\b", "changelog"),
        (r"\btype[ -]?check\w*", "typecheck"),
        (r"\bauthori[sz]ation\b|\bsay-so\b", "permission"),
        (r"\b(?:one|single)[ -]line(?:r|rs)?\b", "oneliner"),
        (r"\b(?:new|fresh|separate|dedicated|own|feature) branch\b|\bbranch off\b", "newbranch branch"),
        (r"\bhard[ -]?cod\w+", "hardcode"),
        (r"https?://\S+|\bimportant(?:ly)?\b", " "),  # the stem of "important" is "import"
    )
]
# One look for this spares most texts the patterns above. Every match of those contains one of these.
_MAY_BE_REWRITTEN = re.compile(
    r" request|prs\b|test suite|unit test|too | of text|the point|tl;?dr|type|case\b|change ?log|release notes|authori"
    r"|say-so|[ -]line|branch|hard|http|important"
)
# The first word of each line stands for the rest.
_SYNONYMS = """
    short shorter shorten brief briefer briefly concise terse wordy verbose lengthy essay rambling succinct brevity
    summary recap summarize summarise writeup
    answer reply response respond
    explain explanation
    main master trunk
    direct directly straight
    dependency dep deps package library lib pkg
    doc docs documentation document
    lint linter linting
    formatter format formatting
    log logger logging
    delete remove
    ask permission approval
    verify verification validate
    meaningful logical atomic individual smart
    manually manual
    repo repository codebase
    function func fn
    variable var
    config configuration
    database db
    message msg
    emoji emojis
    exception except
    indent indentation
    env environment
"""
_SAME = {stem: terms(line)[0] for line in _SYNONYMS.strip().split("\n") for stem in terms(line)}
# Besides the filler of any request, the words with which instructions are given in each language that is read.
_EMPTY = FILLER | term_set("""
    plz thx sorry ugh hmm oh hey always never prefer mean give use put keep come stop avoid stuff other another less
    many every each only without better bad work thats theres ive youre didnt doesnt isnt wont cant shouldnt must may
    might time down over via per etc lot bit plenty enough same forget forward general rule repo project last call add
    write set two nothing whats anywhere anymore around through possible necessary since though
    siempre nunca el la los las de del en un una y que por para con se lo es al usa usar ahora partir favor
    immer nie niemals bitte der die das den dem und mit für ein eine einen nicht zu von ab jetzt verwende
    toujours jamais le les des du et ne pas une dans pour avec sur utilise
    以后 以後 今后 今後 一律 不要 都要 必须 必須 每次 永远 永遠 记得 記得 一下 这个 這個 我们 我們 可以 帮我 幫我 应该
    應該 还是 還是 没有 沒有 问题 問題 现在 現在 就是 什么 什麼 必ず 常に 毎回 絶対
""")
_KANA = re.compile("[\u3040-\u309f]")  # "の"


@lru_cache(maxsize=1500)
def subjects(text: str) -> frozenset[str]:
    """Return the terms that say what a text is about, with synonyms merged and empty words dropped."""
    text = text.lower().replace("’", "'")
    if _MAY_BE_REWRITTEN.search(text):
        for phrase, word in _REWRITES:
            text = phrase.sub(word, text)
    return frozenset(filter(None, map(_subject, terms(text))))


@lru_cache(maxsize=20_000)
def _subject(term: str) -> str | None:
    """Return the term that stands for this one, or None if it says nothing of the subject."""
    term = _SAME.get(term, term.removesuffix("s") if "-" in term else term)
    # Hiragana spell endings and particles, and a single letter is a variable.
    return term if term not in _EMPTY and (len(term) > 1 or term.isdigit()) and not _KANA.search(term) else None


@lru_cache(maxsize=20_000)
def weight(term: str) -> float:
    """How much it says that two texts share a term. A pair of characters is about half a word."""
    return 0.5 if term in ROUTINE or is_unspaced(term) or term.isdigit() else 1.0


def mass(found: frozenset[str]) -> float:
    """The total weight of these terms."""
    return sum(map(weight, found))
