"""What a prompt asks of the agent's way of working, clause by clause, in the person's own words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from soulgraph.reflection.signals import english as en
from soulgraph.reflection.signals import languages
from soulgraph.reflection.signals.prose import CJK, is_document, length, sentences

# standing: said to hold from now on. manner: an order about how to work. preference: what is wanted, short of an
# order. order: any other imperative. fault: a report that something does not work. remark: none of these.
type Form = Literal["standing", "manner", "preference", "order", "fault", "remark"]

INSTRUCTIVE = ("standing", "manner", "preference")
UNSPOKEN = ("fault", "remark")  # they leave unsaid what should be done
LONGEST = 32  # words: a principle is a short instruction
_MOST_SENTENCES = 40
# Three words or more in quotation marks are someone else's, or text for the product.
_QUOTED = re.compile(
    r"""["“„«](?:[^"“”»\s]+\s+){2}[^"“”»]{1,400}["”“»]|"""
    r"""(?<!\w)'(?:[^'\s]+ ){3}[^']{1,300}'(?!\w)|[「『“][^」』”]{7,200}[」』”]"""
)
_MASK = 0xF0000  # a private-use plane
_MASKED = re.compile("[\U000f0000-\U000f0fff]")
_FOR_ONE_TASK = en.pattern(
    r"(?:for|in|during) this (?:task|ticket|session|job|run|pr|issue)(?: only)?\s*:|this (?:task|ticket) only"
)
_EVERYWHERE = en.pattern(
    r"\b(?:(?:all|every|any)(?: of)?(?: my| our)? (?:projects?|repos?|repositor\w+|codebases?)|globally|"
    r"across projects|"
    r"todos (?:los|mis) proyectos|allen projekten|tous (?:les|mes) projets)\b|所有(?:的)?(?:[项項]目|[专專]案)|"
    r"(?:すべて|全て)のプロジェクト"
)
_THIS_PROJECT = en.pattern(
    r"\b(?:this|our|este|diesem|ce) (?:repo\w*|project|code ?base|proyecto|projekt|projet|dépôt)\b|"
    r"(?:[这這][个個]|本)(?:[项項]目|[专專]案|[仓倉][库庫])|この(?:プロジェクト|リポジトリ)"
)
_FOLDER = en.pattern(
    r"(?:^|, |(?:always|never|files|code|anything|everything) )(?:in|inside|under|within|for) (?:the )?[`@]?(?:\./)?"
    r"(?:(?P<path>[\w-][\w.-]*/(?:[\w-]+/?)*)(?![\w.])|(?P<name>[\w-]+)`? (?:folder|directory|dir)\b)"
)


@dataclass(frozen=True, slots=True)
class Instruction:
    text: str
    form: Form
    alone: bool  # it can be understood without the conversation
    changes_mind: bool = False
    scope: Literal["directory", "project", "global"] | None = None  # where the person said that it holds
    directory: str | None = None


def instructions(prose: str) -> list[Instruction]:
    """The clauses of a prompt that are more than remarks, in order. Those for one occasion are left out."""
    quotes: list[str] = []

    def mask(match: re.Match[str]) -> str:
        quotes.append(match[0])
        return chr(_MASK + len(quotes) - 1)

    masked = _QUOTED.sub(mask, _MASKED.sub("", prose))
    if for_one_task := _FOR_ONE_TASK.search(masked):
        masked = masked[: for_one_task.start()]
    in_document = is_document(prose)
    changes_mind = bool(en.CHANGE_OF_MIND.search(masked) or languages.CHANGE_OF_MIND.search(masked))
    found = []
    for sentence in sentences(masked)[:_MOST_SENTENCES]:
        for clause, form in _clauses(sentence[:600], in_document):
            text = tidy(_MASKED.sub(lambda match: quotes[ord(match[0]) - _MASK], clause))
            if length(text) >= 2:
                folder = _FOLDER.search(text) if form == "standing" else None
                directory = folder and (folder["path"] or folder["name"]).rstrip("/")
                retracts = changes_mind or bool(en.NO_LONGER.search(text))
                found.append(
                    Instruction(text, form, stands_alone(text), retracts, _scope(sentence, directory), directory)
                )
    return found


def _scope(sentence: str, directory: str | None) -> Literal["directory", "project", "global"] | None:
    if directory:
        return "directory"
    return "global" if _EVERYWHERE.search(sentence) else "project" if _THIS_PROJECT.search(sentence) else None


def is_temporary(text: str) -> bool:
    return bool(en.TEMPORARY.search(en.FROM_NOW_ON.sub("", text)) or languages.TEMPORARY.search(text))


def tidy(clause: str) -> str:
    """Without the words that only ease a request in and out."""
    text = en.CLOSING.sub("", en.OPENING.sub("", " ".join(clause.split()))).lstrip(",:;-–— ，、").replace("**", "")
    is_name = not re.match(r"[^\W\d_]+(?:'\w+)?,? (?!not |only\b)", text)
    return text if is_name else text[:1].upper() + text[1:]  # the name of a tool keeps its case


def stands_alone(text: str) -> bool:
    text = _THIS_PROJECT.sub("repo", text)
    opening = re.split(r"[,;]| (?:before|after|when|if|unless|because|so|and) ", text, maxsplit=1)[0]
    if len(opening.split()) > 2:
        text = opening  # "When you add a route, document it": the opening names what "it" is
    return not (en.POINTING.search(text) or languages.POINTING.search(text))


def _bare(clause: str) -> str:
    return en.OPENING.sub("", clause)


def _clauses(sentence: str, in_document: bool) -> Iterator[tuple[str, Form]]:
    starts = [0, *(match.end() for match in en.BREAK.finditer(sentence))]
    ends = [*(match.start() for match in en.BREAK.finditer(sentence)), len(sentence)]
    parts = [sentence[start:end] for start, end in zip(starts, ends, strict=True)]
    reported = en.REPORTED.search(sentence) or languages.REPORTED.search(sentence)
    asks = sentence.rstrip().endswith(("?", "？")) or bool(languages.QUESTION.search(sentence))
    is_polite = re.search(rf"\b(?:{en.ASKING})\b|してもらえ|くれますか|可以.*[吗嗎]", sentence, re.IGNORECASE)
    marker = en.FROM_NOW_ON.search(sentence)
    if is_temporary(sentence[marker.start() if marker else 0 :]):
        return
    if (not asks or is_polite) and (rule := _standing(sentence, starts, parts, in_document)):
        if not reported or reported.start() > sentence.find(rule[:12]) + 8:
            yield rule, "standing" if length(rule) <= LONGEST else "manner"
        return
    position = 0
    while position < len(parts) and not (reported and reported.end() <= starts[position]):
        start = position
        if en.CONDITION.match(_bare(parts[position])) and position + 1 < len(parts):
            position += 1
        head = parts[position]
        # A contrast belongs to the clause before it: "use pnpm, not npm".
        while position + 1 < len(parts) and en.CONTRAST.match(parts[position + 1]):
            position += 1
        clause = sentence[starts[start] : ends[position]]
        position += 1
        if asked := en.DID_YOU.match(_bare(clause)):  # "did you run the tests?" asks for them to be run
            wanted = _bare(clause)[asked.end() :]
            if not asked[0].lower().startswith("why did you") or " not " in asked[0]:
                yield wanted, "preference" if en.IMPERATIVE.match(wanted) else "remark"
        elif length(clause) <= LONGEST and (form := _form(head, clause, asks and not is_polite)) != "remark":
            yield clause, form


def _form(head: str, clause: str, asks: bool) -> Form:
    bare = _bare(head)
    if CJK.search(bare) or not en.IMPERATIVE.match(bare):
        if languages.DIRECTIVE.search(bare):
            return "preference"
        if asks or en.NO_WISH.search(bare):
            return "remark"
        return "preference" if en.PREFERENCE.match(bare) or en.FRAGMENT.match(_bare(clause)) else "remark"
    if en.QUESTION.match(bare):
        return "remark"
    is_urged = en.URGED.match(bare) and not en.PLANNING.match(bare)
    is_manner = is_urged or en.MANNER.search(clause) or en.FIRST.match(tidy(bare)) or en.ADDED.match(head)
    return "manner" if is_manner else "order"


def _standing(sentence: str, starts: list[int], parts: list[str], in_document: bool) -> str | None:
    """The part of a sentence that states a lasting rule."""
    if marker := en.FROM_NOW_ON.search(sentence) or languages.FROM_NOW_ON.search(sentence):
        before, after = _bare(sentence[: marker.start()]), _bare(sentence[marker.end() :].lstrip(" ,:-"))
        if length(after) < 2 or en.IMPERATIVE.match(before):
            clauses = [part for part in en.BREAK.split(before) if en.IMPERATIVE.match(_bare(part))]
            after = f"{before[before.find(clauses[-1]) if clauses else 0 :].rstrip(' ,')}, {after}"
        is_statement = en.STATEMENT.match(after) and not en.WISH.search(after)
        return None if is_statement or languages.STATEMENT.search(sentence) else after
    if in_document:  # "never" in a ticket or a plan holds for that piece of work
        return None
    if marker := languages.STANDING.search(sentence):
        start = max(start for start in starts if start <= marker.start() + 2)
        return sentence[start if length(sentence) > LONGEST // 2 or start < 6 else 0 :]
    later = en.LATER.search(sentence)
    for position, part in enumerate(parts):
        bare, rest = _bare(part), _bare(sentence[starts[position] :])
        must = en.MUST_ALWAYS.match(bare)
        is_order = en.IMPERATIVE.match(bare)
        if (
            (en.ALWAYS.match(bare) and not en.BEHAVIOUR.search(bare) and not en.STATEMENT.match(bare))
            or en.HABIT.match(rest)
            or (must and en.IS_CRAFT.search(must["subject"] or "") and not en.BEHAVIOUR.search(bare))
            or (must and re.search(rf"(?i)\b(?:new|future) (?:\S+ )?{en.CRAFT}", must["every"] or ""))
            or (is_order and position + 1 < len(parts) and en.NEVER_THAT.match(sentence, starts[position] + len(part)))
            or (is_order and en.UNLESS_ASKED.match(bare))
            or (
                later
                and (is_order or (re.match(r"(?i)(?:every|each|any|next) ?time|whenever|in ", bare) and _orders(bare)))
            )
        ):
            has_condition = position and en.CONDITION.match(_bare(parts[position - 1]))
            rule = sentence[starts[position - 1] :] if has_condition else rest
            return re.sub(r"(?i)^(?:in (?:the )?future|next time(?=,)|in general)\b", "", _bare(rule))
    return None


def _orders(clause: str) -> bool:
    """Whether an order follows the opening words of a clause, as in "whenever you add a route update the docs"."""
    if re.search(r"(?i)\b(?:might|may|could|will|would|it|i)\b", clause):
        return False
    words = clause.split()
    opens_condition = any(word.lower() in ("you", "we") for word in words[:3])
    return any(
        en.IMPERATIVE.match(" ".join(words[n:])) for n in (range(4, len(words) - 1) if opens_condition else (2, 3))
    )
