"""Extraction of plainly worded instructions from a prompt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from soulgraph.reflection.signals import english as en
from soulgraph.reflection.signals import languages
from soulgraph.text.clipping import one_line
from soulgraph.text.phrases import pattern
from soulgraph.text.sentences import has_question_mark, is_document, sentences, word_count

LONGEST = 32  # words: a principle is a short instruction
_MOST_SENTENCES = 40
# Three words or more in quotation marks are someone else's, or text for the product.
_QUOTED = re.compile(  # says "use tabs here"
    r"""["“„«](?:[^"“”»\s]+\s+){2}[^"“”»]{1,400}["”“»]|"""
    r"""(?<!\w)'(?:[^'\s]+ ){3}[^']{1,300}'(?!\w)|[「『“][^」』”]{7,200}[」』”]"""
)
_POLITE = pattern(rf"\b(?:{en.ASKING})\b|してもらえ|くれますか|可以.*[吗嗎]")  # "could you"
_MASK = 0xF0000  # a private-use plane
_MASKED = re.compile("[\U000f0000-\U000f0fff]")  # stands in for a quotation
_FOR_ONE_TASK = pattern(  # "for this task:"
    r"(?:for|in|during) this (?:task|ticket|session|job|run|pr|issue)(?: only)?\s*:|this (?:task|ticket) only"
)
_EVERYWHERE = pattern(  # "in all my projects"
    r"\b(?:(?:all|every|any)(?: of)?(?: my| our)? (?:projects?|repos?|repositor\w+|codebases?)|globally|"
    r"across projects|"
    r"todos (?:los|mis) proyectos|allen projekten|tous (?:les|mes) projets)\b|所有(?:的)?(?:[项項]目|[专專]案)|"
    r"(?:すべて|全て)のプロジェクト"
)
_THIS_PROJECT = pattern(  # "this repo"
    r"\b(?:this|our|este|diesem|ce) (?:repo\w*|project|code ?base|proyecto|projekt|projet|dépôt)\b|"
    r"(?:[这這][个個]|本)(?:[项項]目|[专專]案|[仓倉][库庫])|この(?:プロジェクト|リポジトリ)"
)
_FOLDER = pattern(  # "in packages/api/"
    r"(?:^|, |(?:always|never|files|code|anything|everything) )(?:in|inside|under|within|for) (?:the )?[`@]?(?:\./)?"
    r"(?:(?P<path>[\w-][\w.-]*/(?:[\w-]+/?)*)(?![\w.])|(?P<name>[\w-]+)`? (?:folder|directory|dir)\b)"
)


@dataclass(frozen=True, slots=True)
class Instruction:
    text: str
    scope: Literal["directory", "project", "global"] | None = None  # where the person said that it holds
    directory: str | None = None


def standing(prose: str) -> list[Instruction]:
    """The instructions that are plainly meant to last, such as "never edit a merged migration"."""
    quotes: list[str] = []

    def mask(match: re.Match[str]) -> str:
        quotes.append(match[0])
        return chr(_MASK + len(quotes) - 1)

    masked = _FOR_ONE_TASK.split(_QUOTED.sub(mask, _MASKED.sub("", prose)))[0]
    in_document, found = is_document(prose), []
    for sentence in sentences(masked)[:_MOST_SENTENCES]:
        if rule := _rule(sentence[:600], in_document):
            text = tidy(_MASKED.sub(lambda match: quotes[ord(match[0]) - _MASK], rule))
            if 2 <= word_count(text) <= LONGEST and _is_meant(sentence, rule):
                folder = _FOLDER.search(text)
                directory = folder and (folder["path"] or folder["name"]).rstrip("/")
                found.append(Instruction(text, _scope(sentence, directory), directory))
    return found


def request(sentence: str) -> str | None:
    """The part of a sentence that says what is wanted, whether or not it is meant to last."""
    for clause, rest, with_condition in _clauses(sentence):
        if (asked := en.DID_YOU.match(rest)) and en.IMPERATIVE.match(wanted := rest[asked.end() :]):
            return tidy(wanted)
        is_request = en.IMPERATIVE.match(clause) or en.PREFERENCE.match(rest) or languages.FORBIDS.match(clause)
        if is_request and _is_meant(sentence, rest):
            return tidy(with_condition)
    return None


def takes_back(text: str) -> bool:
    """Whether it may withdraw something said earlier."""
    return bool(en.TAKES_BACK.search(text) or languages.TAKES_BACK.search(text))


def is_temporary(text: str) -> bool:
    return bool(en.TEMPORARY.search(en.FROM_NOW_ON.split(text)[-1]) or languages.TEMPORARY.search(text))


def is_question(sentence: str) -> bool:
    """Whether it asks something. A polite request, such as "could you sort them?", does not."""
    asks = has_question_mark(sentence) or languages.QUESTION.search(sentence)
    return bool(asks) and not _POLITE.search(sentence)


def tidy(clause: str) -> str:
    """The clause as a sentence, without openings and closings such as "ok so" and "thanks"."""
    text = en.CLOSING.sub("", en.OPENING.sub("", one_line(clause))).lstrip(",:;-–— ，、").replace("**", "")
    is_name = not re.match(r"[^\W\d_]+(?:'\w+)?,? (?!not |only\b)", text)  # "pnpm, not npm"
    return text if is_name else text[:1].upper() + text[1:]  # the name of a tool keeps its case


def stands_alone(text: str) -> bool:
    """Whether it makes sense without its conversation."""
    text = _THIS_PROJECT.sub("repo", text)
    opening = re.split(r"[,;]| (?:before|after|when|if|unless|because|so|and) ", text, maxsplit=1)[0]
    if len(opening.split()) > 2:
        text = opening  # "When you add a route, document it": the opening names what "it" is
    return not (en.POINTING.search(text) or languages.POINTING.search(text))


def _scope(sentence: str, directory: str | None) -> Literal["directory", "project", "global"] | None:
    if directory:
        return "directory"
    if _EVERYWHERE.search(sentence):
        return "global"
    return "project" if _THIS_PROJECT.search(sentence) else None


def _bare(clause: str) -> str:
    return en.OPENING.sub("", clause)


def _is_meant(sentence: str, part: str) -> bool:
    """Whether this part of a sentence is the person's own instruction, and for more than one occasion."""
    reported = en.REPORTED.search(sentence) or languages.REPORTED.search(sentence)
    is_reported = reported and reported.start() <= sentence.find(part[:12]) + 8
    return not (is_reported or is_question(sentence) or is_temporary(sentence))


def _clauses(sentence: str) -> Iterator[tuple[str, str, str]]:
    """Each clause, the sentence from there on, and the same with any condition that leads up to it."""
    breaks = list(en.BREAK.finditer(sentence))
    starts, ends = [0, *(one.end() for one in breaks)], [*(one.start() for one in breaks), len(sentence)]
    condition = None
    for start, end in zip(starts, ends, strict=True):
        rest = _bare(sentence[start:])
        clause = rest if end == len(sentence) else _bare(sentence[start:end])
        yield clause, rest, condition or rest
        condition = rest if en.CONDITION.match(clause) else None


def _rule(sentence: str, in_document: bool) -> str | None:
    """The part of a sentence that states a lasting rule."""
    if marker := en.FROM_NOW_ON.search(sentence) or languages.FROM_NOW_ON.search(sentence):
        before, after = _bare(sentence[: marker.start()]), _bare(sentence[marker.end() :].lstrip(" ,:-"))
        if word_count(after) < 2:  # "use tabs from now on"
            return request(before)
        if before and marker.re is languages.FROM_NOW_ON:  # the verb may stand before it
            after = sentence
        return None if en.STATEMENT.match(after) or languages.STATEMENT.search(sentence) else after
    if in_document:  # "never" in a ticket or a plan holds for that piece of work
        return None
    if languages.is_standing(sentence):
        return sentence
    if not en.MAY_BE_A_RULE.search(sentence.lower()):
        return None
    for clause, _, whole in _clauses(sentence):
        is_rule = en.ALWAYS.match(clause) or en.MUST_ALWAYS.match(clause)
        if (is_rule and not en.BEHAVIOUR.search(clause)) or (en.WHENEVER.match(whole) and en.IMPERATIVE.match(clause)):
            return whole
    return None
