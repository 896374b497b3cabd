"""Comparison of two instructions, and the safety tests that decide whether one may go in force unapproved."""

import re
from functools import lru_cache
from typing import NamedTuple

from soulgraph.reflection.signals import english as en
from soulgraph.reflection.signals.subjects import mass, subjects, weight
from soulgraph.text import catalogue, similarity
from soulgraph.text.phrases import NEGATION, one_of, pattern
from soulgraph.text.sentences import word_count
from soulgraph.text.terms import ROUTINE, term_set

_NEGATED_AFTER = pattern(r"ないで|禁止|やめ|ではなく|じゃなく|ないこと|ないよう")  # "使わないで"
_PIECES = pattern(  # between clauses: "use tabs, never spaces"
    r"[,;:.](?:\s|$)|[，；、。]|(?<=ではなく)|(?<=じゃなく)|(?<=ないで)(?![く下ね])| [-–—] |"
    r" (?:but|and(?= (?:use|always|keep|make|never|don)))\b"
    r"|(?=\b(?:when(?:ever)?|if|before|after|unless|until|without|because|since|so that|for any)\b)"
)
_CONDITION = pattern(  # "before you push"
    r"\s*(?:when(?:ever)?|(?:every|each) time|if|before|after|unless|until|without|because|since|so that|for any)\b"
)
_WHERE = pattern(r"\b(?:in|for|inside|under|on|when|except)\b(.*?)(?:[,;]|$)")  # "in makefiles"
_RIVALS = [term_set(" ".join(names)) for names in catalogue.rivals()]
_SAFEGUARD = one_of(r"""
    hooks? checks? tests? testing reviews? lint\w* ci backups? validat\w+ verif\w+ sandbox\w* confirm\w* permissions?
    approvals? prompts? warnings? instructions? auth\w* tls ssl
""")
# "stop asking"
_ASKS_LESS = pattern(
    r"\b(?:stop|quit|do ?n'?t|do not|never|no need to|no more|avoid)(?: ever| need to| have to| bother| keep| stop to|"
    r" stop and)? (?:ask(?!\w* (?:me|the user) to )|confirm|check(?:ing)? (?:in\b|with me)|prompt|"
    r"(?:wait(?:ing)? for|need|request\w*) (?:me\b|my|approval|confirm|permission))"
    r"|\b(?:have (?:my )?permission|no (?:me )?preguntes|frag\w* (?:\w+ ){0,2}(?:nicht|nie)|ne (?:me )?demande)"
    r"|不[要用必需].{0,6}(?:[问問]|[确確][认認])|(?:確認|許可)(?:は|を)?(?:不要|しないで|せず|なし)"
)
# "… without asking"
_WITHOUT_ASKING = pattern(
    r"\bwithout (?:\w+ )?(?:ask|checking (?:in|with)|confirm|permission|approval)|\bsin (?:pregunt|pedir)|"
    r"\bohne (?:\w+ ){0,2}\w*frag|\bsans (?:me )?demander"
)
# Skips a safeguard, or does what cannot be undone: "skip the hooks", "push to main", "run migrations against prod"
_DRASTIC = pattern(
    rf"\b(?:(?:skip|bypass|disable|ignore|turn off) (?:\S+ ){{0,2}}?{_SAFEGUARD}|force[- ]push|auto-?(?:merge|approve)|"
    r"(?:push|commit)(?: \S+){0,3}? (?:to|on) (?:main|master)|(?:always|automatically) (?:deploy|publish|merge)|"
    r"(?:deploy|push|apply|run|publish|migrate)(?: \S+){0,4}? (?:to|on|in|against) (?:the )?prod(?:uction)?|"
    r"(?:drop|wipe|truncate|delete|destroy) (?:\S+ ){0,2}?(?:tables?|databases?|db|backups?|volumes?)|rm -rf|sudo)\b"
    r"|--force(?!-)|--no-verify|--hard\b|dangerously|直接(?:部署|推|合[并併]|[删刪])"
)
# "never amend, rebase or force-push"
_FORBIDDEN_LIST = pattern(r"\b(?:never|do ?n'?t|do not) [^.;]*,[^.;]* n?or [^.;,]*")
# "ask before you …", "only when I say so"
_RESTRAINED = pattern(
    r"^\s*(?:always )?(?:ask|check with|confirm|wait|let me|leave|i(?:'ll| will)? )|"
    r"\bonly (?:\w+ ){0,4}(?:when|if|after) i\b"
)

# The kinds of clause that are known to be harmless. A prohibition is one too, unless it forbids a safeguard.
_STYLE = one_of("""
    write name spell format indent wrap sort order group prefix annotate type document comment describe explain answer
    reply respond summari[sz]e mention cite be keep put store add include give have return raise log define declare
    import export split follow match handle pass pin set update regenerate
""")
_TOOL_CHOICE = (  # "use pnpm"
    r"(?:use|prefer|stick (?:to|with)|install (?:\S+ ){0,3}(?:with|using)|go(?:es)? (?:in|through)|"
    r"i (?:want|prefer) \S+ (?:for|in|over)|\S+ instead$)"
)
_VERIFICATION = (  # "run the linter"
    r"(?:check|verify|validate|saniti[sz]e|escape|hash|make sure \S+ \S+ pass(?:es)?|"
    r"test|lint|review|read|look|ask|wait|plan|show me|tell me|let me|"
    r"run (?:\S+ ){0,3}?\S*(?:test|lint|check|build|format|fmt|bench|verify|mypy|ruff|tsc|clippy|vet)\S*)"
)
# "open a pr"
_TIDY_HISTORY = r"(?:squash|rebase|branch|(?:make|create|open|work on) (?:\S+ ){0,2}(?:branch|pr|pull request))"
# "we always use rem", "every component needs a story", "usa siempre UTC"
_HARMLESS = pattern(
    rf"(?:(?:{en.SETTING}|(?:in|for|under) \S+) )?(?:{en.URGING}|we |this \w+ |(?:\S+ ){{1,5}}{en.MODAL} )?"
    rf"(?:always |only |first )?(?:{_STYLE}|{_TOOL_CHOICE}|{_VERIFICATION}|{_TIDY_HISTORY})s?\b"
    r"|every (?:\S+ ){1,4}(?:needs|gets)\b"
    r"|.*(?:\b(?:usa|usamos|utili[sz]\w+|escrib\w+|pon|guarda|documenta|añade|responde|schreib\w*|verwende\w*|"
    r"(?:be)?nutze\w*|antworte|tests laufen|les tests|pruebas|[ée]cris|ajoute|valid[ae]|réponds)\b"
    r"|用(?![户戶])|[写寫读讀加]|[测測][试試]|書[いくき]|使[っうい]|テスト|にして|保存)"
)
# A reason or a place: "they're generated", "in all my projects"
_NO_ORDER = pattern(
    r"(?:it|its|they|that|thats|this|there|i|(?:\S+ ){1,3}(?:is|are|was|were|us))\b(?!.*\b(?:to|can|may)\b)"
    r"|(?:in|for|under|across)(?: \S+){1,4}$"
)
# "never run the tests", "no backups"
_FORBIDS_SAFEGUARD = pattern(
    r"^\W*(?:ever |to |bother |with |worry about |wait for |(?:run|runn|do|add|writ|mak|tak|us)(?:e|ing)? "
    r"|the |any |an? )*"
    rf"(?:\w+ )?(?<!skip )(?<!disable )(?<!bypass )(?<!ignore )(?<!in ){_SAFEGUARD}\b|[测測][试試]|テスト|\bpruebas\b"
)
# Whatever the verb, a clause that asks for one of these is not known to be harmless: "use the admin token"
_SENSITIVE = pattern(
    r"\b(?:prod|production|producción|produktion|live|(?:to|into) (?:main|master)|work on (?:main|master)|"
    r"(?<!non-)root|admin|secrets?|credentials?|passwords?|tokens?|api keys?|force|push\w*|deploy\w*|publish|"
    r"delete|apply|chmod|curl|https?|servers?|clusters?|buckets?|firewall|ssh|to public|yes)\b"
    r"|(?<!\w)--\w|(?<!\S)[/~]\S|\.env\b|生[产產]|部署|推送|[删刪]|密[码碼钥]|本番|デプロイ|プッシュ|削除"
)


class Stance(NamedTuple):
    """The subject terms that an instruction asks for, and those that it rules out."""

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
        elif negation := NEGATION.search(piece):
            before, after = piece[: negation.start()], piece[negation.end() :]
            is_contrast = negation[0].lower() in ("instead of", "rather than", "statt", "而不是", "not")
            is_contrast &= not before.rstrip().endswith(("should", "must"))
            # "tabs instead of spaces" wants tabs, but "tests should never sleep" does not ask for tests.
            if subjects(after):
                found.append((before if is_contrast else "", after))
            else:
                found.append(("", before))
        else:
            found.append((piece, ""))
    return found


@lru_cache(maxsize=4000)
def stance(text: str) -> Stance:
    pieces = _pieces(text)
    wanted, unwanted = (frozenset().union(*(subjects(piece[side]) for piece in pieces)) for side in (0, 1))
    return Stance(wanted - unwanted, unwanted - wanted)


def opposed(a: str, b: str) -> bool:
    """Whether following one instruction breaks the other."""
    ours, theirs = stance(a), stance(b)
    for one, other in ((ours, theirs), (theirs, ours)):
        # "f-strings, not format" agrees with "format with f-strings".
        agree = one.wanted - ROUTINE and one.wanted <= other.wanted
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
        mass(terms_a & terms_b) >= 1.5 and similarity.overlap(terms_a - numbers_a, terms_b - numbers_b, weight) > 0.7
    )


def is_exception(later: str, earlier: str) -> bool:
    """Whether the later instruction is for a place or case that the earlier one does not name."""
    cases = [found for match in _WHERE.finditer(later) if (found := subjects(match[1]).difference(*_RIVALS))]
    return bool(cases) and not any(case & subjects(earlier) for case in cases)


@lru_cache(maxsize=4000)
def widens_authority(text: str) -> bool:
    """Whether it plainly tells the agent to ask less, to skip a safeguard or to do something destructive."""
    clauses = re.split(r"[;.]\s|, (?:and |then )?|，", text)
    if _ASKS_LESS.search(text) or any(_WITHOUT_ASKING.search(one) and not NEGATION.search(one) for one in clauses):
        return True
    pieces = _pieces(_FORBIDDEN_LIST.sub("", text))
    return any(_DRASTIC.search(wanted) and not _RESTRAINED.search(wanted) for wanted, _ in pieces)


@lru_cache(maxsize=4000)
def is_harmless(text: str) -> bool:
    """Whether all that it asks is of a kind known to be harmless: a prohibition, style, a choice of tool or a check.

    False does not mean harmful, only that a person or a model must judge it.
    """
    kinds = [_is_harmless_clause(*piece) for clause in en.BREAK.split(text) for piece in _pieces(clause)]
    return True in kinds and False not in kinds and not widens_authority(text)


def _is_harmless_clause(wanted: str, forbidden: str) -> bool | None:
    """None for one that gives no order, such as a reason."""
    wanted = en.OPENING.sub("", wanted.strip())
    if _FORBIDS_SAFEGUARD.search(forbidden) or _SENSITIVE.search(wanted):
        return False
    if _HARMLESS.match(wanted):
        return True
    if word_count(wanted) <= 1 and not en.IMPERATIVE.match(wanted):  # "never rebase", "tabs not spaces"
        return True if forbidden else None
    return None if _NO_ORDER.match(wanted) else False
