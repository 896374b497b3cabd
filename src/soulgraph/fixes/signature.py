"""An error's signature: its lines without the paths, numbers and hashes that differ from one time to the next."""

import re

type Signature = tuple[str, ...]

FEWEST_WORDS = 2  # of a line
MOST_WEIGHT = 10  # a line weighs as much as it has words, up to this
DISTINCTIVE = 5  # an error of this weight is recognised among other lines, or when another program reports it
SAME = 0.6  # the share of their weight that two signatures of one error have in common

_PATH = re.compile(r"""[^\s'"`(\[]*[/\\][^\s'"`)\]]*|[\w.-]+\.\w+:\d+""")  # src/app.py, or app.py:12
_VARYING = re.compile(r"\d.*|(?=.*\d)[0-9a-f]{7,}|.*\d{5}.*")  # 12, 300ms, a3f9c1e or tmp83712, but not python3
_WORD = re.compile(r"\w+")


def without_paths(text: str) -> str:
    return _PATH.sub(" ", text)


def signature(error: str) -> Signature:
    whole = [line for line in error.split("\n") if not line.endswith("…")] or [error]  # the others were cut short
    lines = (_WORD.findall(without_paths(line).lower()) for line in whole)
    stable = ([word for word in words if not _VARYING.fullmatch(word)] for words in lines)
    return tuple(dict.fromkeys(" ".join(words) for words in stable if len(words) >= FEWEST_WORDS))


def file_names(text: str) -> set[str]:
    """Return the last part of each path in the text."""
    names = (re.split(r"[/\\]", path.rstrip("/\\:.,;"))[-1].partition(":")[0] for path in _PATH.findall(text))
    return set(filter(None, names))


def weight(lines: Signature) -> int:
    return sum(min(MOST_WEIGHT, line.count(" ") + 1) for line in lines)


def likeness(ours: Signature, theirs: Signature) -> float:
    """Return the share of their weight that two signatures have in common.

    Two that begin alike and then part are unrelated: the common lines are what the shell prints before any command.
    """
    shared = tuple(line for line in ours if line in theirs)
    count = len(shared)
    if not shared or (count < min(len(ours), len(theirs)) and ours[:count] == theirs[:count]):
        return 0
    share = 2 * weight(shared) / (weight(ours) + weight(theirs))
    is_contained = count == min(len(ours), len(theirs)) and weight(shared) >= DISTINCTIVE
    return max(share, SAME) if is_contained else share
