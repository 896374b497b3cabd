"""The options that an agent put to the person, and which one a reply picks."""

import re
from dataclasses import dataclass, replace

from soulgraph.reflection.decisions import english, wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text.clipping import clip
from soulgraph.text.phrases import YES_WORD
from soulgraph.text.sentences import plain, prose

READ = 6000  # characters at the end of the agent's turn

_WORD = r"(?:option|approach|path|alternative|方案|選項|选项)"
# "**Option B:** Celery", "2. Celery"
_LABELLED = re.compile(
    rf"^(?P<indent> *+)[-*#> ]*+(?:(?P<word>{_WORD}) ?\(?(?P<named>[a-e1-9])\b[*.:)：—– -]*"
    r"|[(\[]?(?P<label>[a-e1-9])(?:[.)、]|\](?![a-z])|\*\*|:| [—–-])[*.:—– -]*)(?P<text>\S.*)",
    re.IGNORECASE,
)
# "option 2", "let's do b", or a bare "2"
_PICK = re.compile(
    rf"(?:\b(?:do|with|for|pick|take|choose|prefer|use|go)\s+|[选選用]\s*|^\W*(?:(?:{YES_WORD}|ok|okay)\W+)?)"
    rf"{_WORD}?\s*[#(]?(?P<label>[a-e1-9])\)?"
    r"(?=\s*(?:$|[,!，。;]|\.$|then|please|pls|since|because|吧|it is|(?:does )?s(?:ound|eem)|is fine))",
    re.IGNORECASE,
)
# A step of the work, which settles nothing about what is built: "Run the tests", "Done"
_CHORE = re.compile(
    r"(?i)\W*(?:\w+\W+)?(?:merge|amend|open|run|re-?run|check|analy[sz]\w+|audit|look|read|done|exit|start|wait|skip"
    r"|test|try|fix|draft|sketch|explore|show|confirm|dig|yes|no)\b"
)
_GLOSS = re.compile(r"[:：] | [—–-]+ |—| \(|, |\. ")  # what follows an option's title: " — simpler"


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    text: str

    @property
    def title(self) -> str:
        return clip(_GLOSS.split(self.text, maxsplit=1)[0].strip(" .:"), 90)


def options(turn: str) -> list[list[Option]]:
    """Each list of options in a turn, the likeliest to be meant first: those called options, then the later ones."""
    text = prose(turn, 0, READ)
    lists: dict[tuple[bool, bool], list[list[Option]]] = {}
    for line in text.split("\n"):
        if (match := _LABELLED.match(line)) and len(match["indent"]) < 3:
            label = (match["named"] or match["label"]).lower()
            runs = lists.setdefault((bool(match["word"]), label.isdigit()), [])
            if label in "a1" or not runs:
                runs.append([])
            runs[-1].append(Option(label, plain(match["text"])))
    found = [run for key in sorted(lists, reverse=True) for run in reversed(lists[key])]
    return [run for run in found if 2 <= len(run) <= 6]


def pick(reply: str, turn: str) -> Statement | None:
    """The option that a reply such as "let's do b" picks, spelt out."""
    match = _PICK.search(reply)
    if not match or wording.DOUBTED.search(reply[: match.start("label")]):
        return None
    label = match["label"].lower()
    run, option = next(((run, one) for run in options(turn) for one in run if one.label == label), ([], None))
    if not option or option.text.endswith(":"):
        return None
    if any(_CHORE.match(one.title) or wording.PROCEDURE.search(one.title) for one in (run[0], option)):
        return None
    # A bare number is most often the answer to a menu of next steps, unless the turn calls them options.
    if reply.strip(" .").isdigit() and not re.search(rf"(?i){_WORD} ?{label}", turn[-READ:]):
        return None
    found = english.read_phrase(option.title)
    return replace(
        found,
        text=clip(option.text.removesuffix(", or").rstrip(" :?"), 200),
        choice=option.title,
        stance="keep" if found.stance == "keep" else "adopt",
        alternative="; ".join(other.title for other in run if other != option),
        reason=reply.partition("because ")[2] or reply.partition("since ")[2],
    )
