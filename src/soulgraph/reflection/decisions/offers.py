"""What an agent put to the person, and which part of it a short reply accepts."""

import re
from dataclasses import dataclass, replace

from soulgraph.index.words import terms
from soulgraph.reflection.decisions import english, languages
from soulgraph.reflection.decisions.statement import Statement, clip, is_question, plain, prose, sentences
from soulgraph.reflection.entities import catalogue

READ = 6000  # characters at the end of the agent's turn

_WORD = r"(?:option|approach|path|plan|alternative|opción|opção|variante|вариант|方案|選項|选项|案)"
_LABELLED = re.compile(
    rf"^(?P<indent> *+)[-*#> ]*+(?:(?P<word>{_WORD}) ?\(?(?P<named>[a-e1-9])\b[*.:)：—– -]*"
    r"|[(\[]?(?P<label>[a-e1-9])(?:[.)、]|\](?![a-z])|\*\*|:| [—–-])[*.:—– -]*)(?P<text>\S.*)",
    re.IGNORECASE,
)
_INLINE = re.compile(
    rf"(?:\(|\b{_WORD} |(?<=[:,;] )|(?<=\bor ))([a-e1-5])(?:\)|:| is) (\w.+?)"
    rf"(?=,? (?:or )?(?:\(?[a-e1-5]\)|{_WORD} [a-e1-5])|[.?;](?: |$)|$)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"^[-*•] +(\S.*)", re.MULTILINE)
_PICK = re.compile(
    rf"{_WORD}\s*#?([a-e1-9])(?![a-z\d])|^\W*(?:(?:yes|yeah|ok|okay|sure)\W+)?([a-e1-9])"
    rf"(?:\W*$|[,!] |\. (?=.{0, 60}$)| (?:please|then|it is|sounds|seems|is|looks|works|does)\b)"
    r"|(?:\b(?:do|with|for|pick|take|choose|prefer|try|use|go|number)\s+[#(]?|[选選用]\s*)([a-e1-9])\)?(?=\s*"
    r"(?:$|[,.!，。;]|then|and\b|please|for\b|since|because|吧))",
    re.IGNORECASE,
)
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "fourth": 3, "last": -1, "latter": -1}
_ORDINALS |= {"前者": 0, "第一": 0, "第二": 1, "第三": 2, "后者": -1, "後者": -1, "方案一": 0, "方案二": 1, "方案三": 2}
_ORDINAL = re.compile(
    r"\b(?:the (?=\w+(?: one| option| approach|[,.!]|$))|(?=\w+ (?:one|option|approach)\b))(first|former|second|third"
    r"|fourth|last|latter)\b"
    r"|(前者|[后後]者|第[一二三](?=[个個种種])|方案[一二三])",
    re.IGNORECASE,
)
ASSENT = re.compile(
    r"\W*(?:(?:(?:ok(?:ay)?|great|cool|perfect|alright|right|fine)\W+)?(?:y|ye[sp]|yeah|yup|sure|agreed?|i agree|accept"
    r"|approved?|proceed|apply"
    r"|go(?: ahead| for it|\W*$)|(?:please |let'?s )?(?:do|go with|implement) (?:it|that|this|so)"
    r"|(?:that )?sounds (?:good|great|right)|lgtm|ship it|make it so"
    r"|good (?:idea|call|plan)|(?:that )?works for me|that works|looks good|please do|definitely|sí|ja|oui|sim|да|давай"
    r"|vale|dale|d'accord)\b"
    r"|(?:ok(?:ay)?|fine)\W*$|好|可以|行|同意|就[这這]|はい|お願い|それで|네|좋아)",
    re.IGNORECASE,
)
REFUSAL = re.compile(
    r"\W*(?:(?:no|nope|nah|not|don'?t|do not|stop|wait|hold (?:on|off)|neither|never|nein|non|não|нет)\b|不|先不|别"
    r"|いいえ|아니)"
    r"|.{0,30}\bbut (?:not (?:now|yet)|no\b|let'?s not|later)",
    re.IGNORECASE,
)
_ABOUT = re.compile(
    r"(?i)\b(?:options?|choices?|ways?|approaches|candidates|alternatives|possibilities) (?:here )?(?:for|to) "
    r"(?:handle |do )?(?:the )?([^:.,?]{2,50})"
    r"|^for (?:the )?([^:.,?]{2,40}?)(?:[,:]| we | you | i | there )|\b(?:which|what) (?!would|do |should|one|option"
    r"|way|approach|of )([\w -]{2,30}?) (?:do|should|would|shall|are|for)\b"
    r"|\b(?:for|as) (?:the |our )?([\w -]{2,40})[?:]$"
)
# Steps of the work, which settle nothing about the thing being built.
CHORE = re.compile(
    r"(?i)\W*(?:\w+\W+){0,2}?(?:commit|push|merge|rebase|squash|amend|open|pr|run|re-?run|verify|check|review"
    r"|analy[sz]\w+|audit|investigate"
    r"|look|read|done|exit|continue|proceed|start|wait|skip|test|try|fix|draft|plan|sketch|discuss|explore|show|debug"
    r"|confirm|file|invoke|dig|yes|no)\b"
)
_NO_SUBJECT = set(terms("fix direction design now go proceed handle next step term near short long forward"))
_EITHER = re.compile(r"((?:\S+ ){0,2}[^\s,]+),? or ([^?]{2,40})\?")
_GLOSS = re.compile(r"[:：] | [—–-]+ |—| \(|, |\. ")


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    text: str

    @property
    def title(self) -> str:
        return clip(_GLOSS.split(self.text, maxsplit=1)[0].strip(" .:"), 90)


def options(turn: str) -> list[list[Option]]:
    """Each list of options in a turn, the likeliest to be meant first: those called options, then the later ones."""
    text = prose(turn)[-READ:]
    lists: dict[tuple[bool, bool], list[list[Option]]] = {}
    for line in text.split("\n"):
        if (match := _LABELLED.match(line)) and len(match["indent"]) < 3:
            label = (match["named"] or match["label"]).lower()
            runs = lists.setdefault((bool(match["word"]), label.isdigit()), [])
            if label in "a1" or not runs:
                runs.append([])
            runs[-1].append(Option(label, plain(match["text"])))
    found = [run for key in sorted(lists, reverse=True) for run in reversed(lists[key])]
    inline = [Option(label.lower(), words) for label, words in _INLINE.findall(plain(text[-800:]))]
    if "".join(option.label for option in inline) in ("ab", "abc", "abcd", "12", "123", "1234"):
        found.append(inline)
    if re.search(r"(?i)\b(?:which|prefer|options|choose|pick)\b|哪", text[-800:]):
        found.append([Option(str(n), plain(line)) for n, line in enumerate(_BULLET.findall(text[-800:]), 1)])
    return [run for run in found if 2 <= len(run) <= 6]


def subject_of(turn: str) -> str:
    """What the options in a turn are for, if it says so in a few words."""
    for sentence in sentences(prose(turn)[-READ:]):
        match = _ABOUT.search(sentence)
        subject = next(filter(None, match.groups())).strip() if match else ""
        asks = sentence.endswith((":", "?")) or catalogue.topics(subject)[0]
        if asks and re.fullmatch(r"[\w-]{2,}(?: [\w-]+){0,3}", subject) and set(terms(subject)) - _NO_SUBJECT:
            return subject
    return ""


def _picked(reply: str, lists: list[list[Option]]) -> tuple[Option, list[Option]] | None:
    if match := _PICK.search(reply):
        if re.match(r"\. \w+ \S+ \w+", reply[match.end() :]) and not re.search(f"(?i){_WORD}", match[0]):
            return None  # "do 2. Stabilise the output…" copies its option, maybe from an older list
        label = next(filter(None, match.groups())).lower()
        return next(((option, run) for run in lists for option in run if option.label == label), None)
    if lists and (match := _ORDINAL.search(reply)):
        position = _ORDINALS[(match[1] or match[2]).lower()]
        return (lists[0][position], lists[0]) if position < len(lists[0]) else None
    return None


def _by_name(reply: str, turn: str, lists: list[list[Option]]) -> tuple[Option, list[Option]] | None:
    """A reply that just names one of the things it was asked to choose from."""
    asked = [sentence for sentence in sentences(turn[-400:]) if is_question(sentence)]
    head = re.split(r"[,，;.] ?| because | since ", reply, maxsplit=1)[0]
    if (
        not asked
        or re.match(r"(?i)(?:can|could) ", reply)
        or len(reply) > 120
        or len(head.split()) > 5
        or not re.search(r"(?i)\b(?:which|or|prefer\w*|pick|choose)\b|哪|[还還]是", " ".join(asked))
    ):
        return None
    rivals = [Option("", tool.name) for tool in dict.fromkeys(catalogue.tools(turn[-600:]))]
    said = set(terms(head)) | set(terms(" ".join(tool.name for tool in catalogue.tools(head, expected=True))))
    either = _EITHER.search(asked[-1])
    for run in (*lists[:1], rivals, [Option("", side) for side in either.groups()] if either else []):
        fits = [option for option in run if 2 * len(said & set(terms(option.title))) >= min(len(said), 2) > 0]
        if len(fits) == 1 and len(run) > 1 and 2 * len(said & set(terms(fits[0].title))) >= len(said) - 1:
            return fits[0], run
    return None


def may_pick(reply: str) -> bool:
    return bool(_PICK.search(reply[:240]) or _ORDINAL.search(reply[:240]))


def pick(reply: str, turn: str) -> Statement | None:
    """The option that a reply such as "let's do b" picks, spelt out."""
    lists = options(turn)
    if not (picked := _picked(reply, lists) or _by_name(reply, turn, lists)):
        return None
    option, run = picked
    found = languages.read(option.title) or english.read_phrase(option.title)
    subject = subject_of(turn) or found.subject
    question = "" if option.label or subject else next((one for one in sentences(turn[-400:]) if is_question(one)), "")
    heading = f"{question} → " if question else f"{subject}: " if subject not in option.text else ""
    why = re.search(r"(?i)(?:\b(?:because|since) |, (?!go |do |let|please|and |but |then |option))(.{12,})", reply)
    asked = re.search(
        rf"(?i){_WORD}|\b(?:which|prefer|choices?|ways|either|or|your call)\b|哪", f"{reply} {turn[-300:]} {turn[:200]}"
    )
    return replace(
        found,
        text=heading + clip(option.text, 200),
        choice=option.title,
        subject=subject,
        stance="keep" if found.stance == "keep" else "adopt",
        alternative="; ".join(other.title for other in run if other != option),
        reason=why[1] if why else "",
        firm=bool(asked) and not any(CHORE.match(other.title) for other in (option, run[0])),
    )
