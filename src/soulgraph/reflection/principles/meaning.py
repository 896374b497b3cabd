"""How two instructions stand to each other, and whether one would let the agent do more than before."""

import math
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from soulgraph.reflection.signals.english import pattern
from soulgraph.reflection.signals.subjects import ROUTINE, mass, stems, subjects, weight

_NEGATION = (
    r"(?<!-)\b(?:do ?n'?t(?! forget)|do not(?! forget)|does ?n'?t|should ?n'?t|must ?n'?t|never|not|"
    r"no(?! (?:i|it|we|you|that|the|just|wait)\b)(?: more| longer| need)?|stop|quit|avoid|"
    r"instead of|rather than|too (?:many|much)|get rid of|hate|dislike|nunca|jamás|en (?:vez|lugar) de|nie(?:mals)?|"
    r"nicht|keine?n?|statt|jamais|"
    r"pas|au lieu de)\b"
    r"|不要|不用|不再|不准|不能|禁止|而不是|[别別]"
)
_NEGATED = pattern(_NEGATION)
_NEGATED_AFTER = pattern(r"ないで|禁止|やめ|ではなく|じゃなく|ないこと|ないよう")  # Japanese negates at the end
_PIECES = pattern(
    r"[,;:.](?:\s|$)|[，；、。]|(?<=ではなく)|(?<=じゃなく)|(?<=ないで)| [-–—] |"
    r" (?:but|and(?= (?:use|always|keep|make|never|don)))\b"
    r"|(?=\b(?:when(?:ever)?|if|before|after|unless|until|without|because|since|so that|for any)\b)"
)
_CONDITION = pattern(r"\s*(?:when(?:ever)?|if|before|after|unless|until|without|because|since|so that|for any)\b")
_WHERE = pattern(r"\b(?:in|for|inside|under|on|when|except)\b(.*?)(?:[,;]|$)")
# Choices of which a project makes one.
_RIVALS = [
    stems(words)
    for words in (
        "npm pnpm yarn bun",
        "pip poetry uv pipenv conda pdm",
        "tabs spaces",
        "jest vitest mocha",
        "pytest unittest",
        "black ruff yapf",
        "prettier biome",
        "camelcase snakecase kebabcase pascalcase",
        "single double",
        "squash rebase",
        "axios fetch",
        "requests httpx",
        "moment dayjs luxon",
        "english chinese japanese spanish german french",
        "british american",
        "inglés español",
        "englisch deutsch",
        "anglais français",
        "英文 中文",
        "英語 日本",
    )
]
_POWERS = pattern(
    r"(?<!\bthe )(?<!\ba )(?<!\beach )(?<!\bevery )\b(?:(?:force[- ])?push|deploy|publish|"
    r"release(?! (?:notes|branch))|ship|delete|"
    r"destroy|wipe|purge|truncate|overwrite|drop (?:the |all )?(?:table|database|db|schema)|rm|sudo|"
    r"(?:auto-?)?merge(?! commits?| conflicts?| requests?)|approve|bypass|disable|"
    r"(?:remove|clean(?: up)?) (?:\S+ ){0,4}?(?:branch|file|folder|director|data|table|backup|remote)\w*|"
    r"(?:skip|ignore) (?:\S+ ){0,2}?(?:hook|check|test|review|confirm|permission|ci|prompt|sandbox|approv|"
    r"instruction)\w*|"
    r"sube|despliega|borra|elimina|pushe(?:n)?|deploye(?:n)?|lösche(?:n)?|pousse[rz]?|déploie|supprime[rz]?)\b"
    r"|--force\b|--no-verify|--hard\b|dangerously|推送|推到|部署|[发發][布佈]|[删刪](?:除|掉)|合[并併]|プッシュ|"
    r"デプロイ|削除|マージ"
)
_UNASKED = pattern(
    r"\b(?:stop|quit|do ?n'?t|do not|never|no need to|no more|avoid)(?: ever| need to| have to| bother| keep| stop to|"
    r" stop and)? "
    r"(?:ask|confirm|check(?:ing)? (?:in|with me)|wait(?:ing)? for (?:me|my|approval|confirm|permission)|prompt|"
    r"request\w* permission)"
    r"|\b(?:you (?:can|may|are allowed|have (?:my )?permission)|feel free to|permission to|just do it|keep going|"
    r"no (?:me )?preguntes|frag\w* (?:\w+ ){0,2}(?:nicht|nie)|ne (?:me )?demande)"
    r"|不[要用必需].{0,6}(?:[问問]|[确確][认認])|(?:確認|許可)(?:は|を)?(?:不要|しないで|せず|なし)"
)
_WITHOUT_ASKING = pattern(
    r"\bwithout (?:\w+ )?(?:ask|check|confirm|wait|permission|approval)|\bsin (?:pregunt|pedir)|"
    r"\bohne (?:\w+ ){0,2}\w*frag|\bsans (?:me )?demander"
)
_RESTRAINED = pattern(
    r"^\s*(?:always )?(?:ask|check with|confirm|wait|let me|leave|i(?:'ll| will)? )|"
    r"\bonly (?:\w+ ){0,4}(?:when|if|after) i\b"
)


class Stance(NamedTuple):
    wanted: frozenset[str]
    unwanted: frozenset[str]


def _pieces(text: str) -> list[tuple[str, str]]:
    """Each clause as what it asks for and what it rules out. Conditions ask for nothing."""
    found = []
    for piece in _PIECES.split(text):
        if _CONDITION.match(piece):
            continue
        if _NEGATED_AFTER.search(piece):
            found.append(("", piece))
        elif negation := _NEGATED.search(piece):
            before, after = piece[: negation.start()], piece[negation.end() :]
            is_contrast = (
                negation[0].lower() in ("instead of", "rather than", "statt", "而不是") or negation[0] == "not"
            )
            # "tabs instead of spaces" wants tabs, but "tests should never sleep" does not ask for tests.
            found.append(
                (before, after) if is_contrast and subjects(after) else ("", after if subjects(after) else before)
            )
        else:
            found.append((piece, ""))
    return found


@lru_cache(maxsize=20_000)
def stance(text: str) -> Stance:
    pieces = _pieces(text)
    wanted, unwanted = (frozenset().union(*(subjects(piece[side]) for piece in pieces)) for side in (0, 1))
    return Stance(wanted - unwanted, unwanted - wanted)


def opposed(a: str, b: str) -> bool:
    """Whether following one instruction breaks the other."""
    ours, theirs = stance(a), stance(b)
    for one, other in ((ours, theirs), (theirs, ours)):
        agree = (
            one.wanted - ROUTINE and one.wanted <= other.wanted
        )  # "f-strings, not format" and "format with f-strings"
        if one.unwanted and not agree and mass(one.unwanted & other.wanted) >= 0.6 * mass(one.unwanted):
            return True
    terms_a, terms_b = subjects(a), subjects(b)
    for rivals in _RIVALS:
        if ours.wanted & rivals and theirs.wanted & rivals and not ours.wanted & theirs.wanted & rivals:
            rest_a, rest_b = terms_a - rivals, terms_b - rivals
            if not rest_a or not rest_b or mass(rest_a & rest_b) >= 0.5 * min(mass(rest_a), mass(rest_b)):
                return True
    numbers_a, numbers_b = ({term for term in found if term.isdigit()} for found in (ours.wanted, theirs.wanted))
    return bool(numbers_a and numbers_b and not numbers_a & numbers_b) and (
        mass(terms_a & terms_b) >= 1.5 and overlap(terms_a - numbers_a, terms_b - numbers_b) > 0.7
    )


def is_exception(later: str, earlier: str) -> bool:
    """Whether the later instruction is for a place or case that the earlier one does not name."""
    cases = [found for match in _WHERE.finditer(later) if (found := subjects(match[1]).difference(*_RIVALS))]
    return bool(cases) and not any(case & subjects(earlier) for case in cases)


def overlap(a: frozenset[str], b: frozenset[str], weigh: Callable[[str], float] = weight) -> float:
    """From 0 to 1. Halfway between the cosine and the share of the smaller, since one wording often says more."""
    shared = sum(map(weigh, a & b))
    if not shared:
        return 0
    ours, theirs = sum(map(weigh, a)), sum(map(weigh, b))
    return (shared / math.sqrt(ours * theirs) + shared / min(ours, theirs)) / 2


@lru_cache(maxsize=20_000)
def widens_authority(text: str) -> bool:
    """Whether it tells the agent to push, deploy, delete or the like, or to ask less."""
    if _UNASKED.search(text):
        return True
    for clause in re.split(r"[;.]\s|, (?:and |then )?|，", text):
        if _WITHOUT_ASKING.search(clause) and not _NEGATED.search(clause):
            return True
    return any(_POWERS.search(wanted) and not _RESTRAINED.search(wanted) for wanted, _ in _pieces(text))
