"""Tells whether a prompt points to other projects: by naming one, or by saying that its problem was met before."""

import re

from soulgraph.store.store import Store
from soulgraph.text.phrases import pattern

_SHORTEST_NAME = 4  # characters. "api" and "web" are said without meaning a project
_LONGEST = 600  # characters. A longer prompt is a report or a review, in which such words come by chance
_MET_BEFORE = pattern(
    # "we had this", "ran into the same", "I've seen that"
    r"\b(?:had|hit|saw|seen|met|solved|fixed|cracked|sorted|(?:ran|run) into|dealt with) "
    r"(?:(?:this|that|it)\b[^.?!]{0,40}\b(?:before|too|once|already|ago|last|on|in|with|for)|(?:the )?same)\b|"
    r"\b(?:did|does) (?:this|that|the same) too\b|\b(?:happened|been here|came up) before\b|\bd[eé]j[aà] vu\b|"
    # "didn't we", "how did we"
    r"\b(?:didn'?t|haven'?t|(?:how|what) did) (?:we|i)\b|\blast time\b|\bsame (?:\w+ )?(?:as|we had|i had)\b|"
    # "another project"
    r"\b(?:another|other|previous|earlier|last|old) (?:\w+ )?(?:project|repo|app)\b|"
    r"\b(?:otro proyecto|outro projeto|autre projet|andere[nm]? projekt|schon mal)\b|"
    r"(?:其他|另一[个個]|[别別]的)(?:[项項]目|[专專]案)|(?:別|他|前)の(?:プロジェクト|案件)|前にも|(?:之前|以前)也"
)


def says_met_before(prompt: str) -> bool:
    return len(prompt) <= _LONGEST and bool(_MET_BEFORE.search(prompt.replace("’", "'")))


def named_projects(store: Store, prompt: str, here: str | None) -> list[str]:
    """Return the ids of the other projects whose names the prompt uses as words, and not as parts of paths."""
    words = set(re.findall(r"(?<![\w/.@-])\w(?:[\w.-]*\w)?(?![\w/-])", prompt.lower()))
    named = (one for one in store.projects.all() if len(one.name) >= _SHORTEST_NAME and one.name.lower() in words)
    return [one.id for one in named if one.id != here]
