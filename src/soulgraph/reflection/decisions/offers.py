"""The options that an agent put to the person, and which one a reply picks."""

import re
from dataclasses import dataclass, replace

from soulgraph.reflection.decisions import english, wording
from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text.clipping import clip
from soulgraph.text.phrases import YES_WORD
from soulgraph.text.sentences import plain, prose, sentences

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
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
_ORDINAL = re.compile(rf"(?i)\b(?P<label>{'|'.join(_ORDINALS)}) {_WORD}")  # "the second option"
# "Three options for background jobs:"
_ABOUT = re.compile(
    r"(?i)\b(?:options|choices|ways|approaches|alternatives) (?:for|to) (?:handle |do )?+(?:the )?+"
    r"(?!(?:fix|go|proceed|this|that|it|you)\b)((?:[\w-]+ ){0,3}[\w-]+)[:.]$"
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
    """Return the lists of options in a turn. Those that say "option" come first, and then the later ones."""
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


def subject_of(turn: str) -> str:
    """What the options in a turn are for, if it says so in a few words."""
    return next((match[1] for one in sentences(prose(turn, 0, READ)) if (match := _ABOUT.search(plain(one)))), "")


def _labelled(lists: list[list[Option]], label: str) -> tuple[list[Option], Option | None]:
    for run in lists:
        for option, ordinal in zip(run, _ORDINALS, strict=False):
            if label in (option.label, ordinal):
                return run, option
    return [], None


def pick(reply: str, turn: str) -> Statement | None:
    """The option that a reply such as "let's do b" picks, spelt out."""
    match = _PICK.search(reply) or _ORDINAL.search(reply)
    if not match or wording.DOUBTED.search(reply[: match.start("label")]):
        return None
    label = match["label"].lower()
    run, option = _labelled(options(turn), label)
    if (
        not option
        or option.text.endswith(":")
        or any(_CHORE.match(one.title) or wording.PROCEDURE.search(one.title) for one in (run[0], option))
    ):
        return None
    subject = subject_of(turn)
    # A bare number is most often the answer to a menu of next steps, unless the turn calls them options.
    if reply.strip(" .").isdigit() and not (subject or re.search(rf"(?i){_WORD} ?{label}", turn[-READ:])):
        return None
    found = english.read_phrase(option.title)
    why = re.search(r"(?i)\b(?:because|since) (.{12,})", reply)
    prefix = "" if subject in option.text else f"{subject}: "
    return replace(
        found,
        text=prefix + clip(option.text.removesuffix(", or").rstrip(" :?"), 200),
        choice=option.title,
        subject=subject or found.subject,
        stance="keep" if found.stance == "keep" else "adopt",
        alternative="; ".join(other.title for other in run if other != option),
        reason=why[1] if why else "",
    )
