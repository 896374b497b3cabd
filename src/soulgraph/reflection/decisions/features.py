"""What the classifier sees of a prompt and of the agent's turn before it."""

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

OPENING = 600  # people say what they want first, and paste logs after
TAIL = 500  # an agent's offer or question comes last

_ASSENT = (
    r"y|ye[sp]|yeah|yup|ok(?:ay)?|sure|fine|agreed?|accept|approved?|proceed|go(?: ahead| for it)?|apply|do it"
    r"|sounds (?:good|great)|lgtm|definitely|please do|s[ií]|ja|oui|sim|да|vale|d'accord"
)
PROMPT_CUES = {
    "assent": rf"\A\W*(?:{_ASSENT})\b|\A\W*(?:好|可以|是的|對|对|行|はい|お願い|네|좋아)",
    "yes": r"\A\W*(?:y|ye[sp]|yeah|yup|agreed?|accept|definitely)\b|\bi agree\b",
    "pick": r"\A\W*(?:(?:option|path|approach)\s*)?[a-e1-5]\W*\Z"
    r"|\b(?:do|option|approach|path|with|pick)\s+\(?[a-e1-5]\)?"
    r"(?=\s*(?:$|[,.+!]|then|and|for))|方案\s*[a-e1-5一二三]|\b(?:former|latter|both)\b|前者|[後后]者",
    "numbered_answers": r"(?:\A|\n|, )\W*[1-5]\s*[-.:)]\s*(?:yes|yeah|no|ok|definitely|agree)",
    "lets": r"\blet['’]?s\b",
    "lets_design": r"\blet['’]?s (?:\w+ )?(?:use|go with|switch|keep|stick|call|name|rename|add|make|remove|drop|move"
    r"|migrate|change|implement|support|replace|put|split)\b",
    "do_that": r"\b(?:do|implement|add) (?:this|that|it|both)\b",
    "instead": r"\binstead\b|\brather\b|而不是|而非",
    "change": r"\b(?:switch|migrat|replac|renam|chang|swap|convert)\w*\b.{0,80}\b(?:to|with|by|into)\b|改[成為为用]"
    r"|[換换]成",
    "use": r"\b(?:use|using|go with|going with|adopt)\b|[採采]用|使用",
    "keep": r"\b(?:keep|stick|stay|leave)s?\b|保[留持]|[維维]持",
    "remove": r"\b(?:remove|drop|get rid|throw out|delete|hide|don['’]?t need|not necessary|no need)\b|拿掉|移除|取消"
    r"|不要",
    "add": r"\b(?:add|support|introduce|expose|implement)\b|新增|加[一入進进個个]|支[援持]",
    "should": r"\b(?:we|it|that|this|they|\w+s) (?:should|must|need to)\b(?!.{0,80}\?)|[應应][該该]|必[須须]",
    "should_be": r"\bshould(?:n['’]?t| not| never| always| only| just| also)\b|\bshould be\b",
    "want": r"\bi(?:['’]d| would)? (?:like|want|prefer|suggest|go|rather|vote)\b|我想|希望",
    "think": r"\bi (?:honestly |really )?(?:think|feel|guess)\b|\bmaybe\b|我[覺觉]得|我感[覺觉]",
    "content": r"\b(?:i['’]?m|i am|i['’]d be) (?:\w+ )?(?:fine|happy|ok|good|aligned)\b|\b(?:sounds|seems) (?:like a )?"
    r"(?:good|great|reasonable|decent)|good idea|i like the|好了|比[較较]好",
    "for_now": r"\bfor now\b|\blater\b|\bfuture\b|\blong.term\b|follow.?up|[暫暂][時时]",
    "policy": r"\b(?:default|always|never|only|optional|by design|trade.?offs?|strategy|approach|idea|simpler|easier"
    r"|better|nicer|cleaner)\b|[預预][設设]|默[認认]",
    "surface": r"\b(?:flag|option|param|mode|setting|api|schema|format|name|folder|package|version|feature|behaviou?r"
    r"|fallback|command)s?\b|\s--[a-z]|[選选][項项]|[設设][定置]|模式",
    "because": r"\b(?:because|since|so that|that way|given|otherwise)\b|因[為为]",
    "decide": r"\b(?:decid|decision|settled|recommend|chang\w+ (?:my mind|(?:of|in) plan))|[決决]定",
    "can_we": r"\b(?:can|could) we\b",
    "can_you": r"\b(?:can|could|would) you\b|[幫帮]我",
    "wh_question": r"(?:\A|[.,!?:]\s|\n)\W*(?:(?:ok|so|but|and)\W+)*(?:what|why|how|where|when|which|is|are|does|did"
    r"|do we"
    r"|do you|do i|was|would)\b[^.\n]*\?|什[麼么]|怎[麼么]|[嗎吗]",
    "ends_asking": r"[?？]\W*\Z",
    "chore": r"\b(?:commit|push|pr|prs|merge|rebase|amm?end|branch|release|deploy|main|issue|todo|changelog)\b",
    "inspect": r"\b(?:review|check|look|read|investigate|explain|verify|analy[sz]e|research|run|rerun|show|tell|find"
    r"|audit|summar\w+|evaluate)\b|[檢检]查|看一?[看下]|[確确][認认]",
    "trouble": r"\b(?:error|fail\w*|bug|broken|crash\w*|still|not work\w*|doesn['’]?t|wrong|exception)\b|[錯错]誤"
    r"|失[敗败]|[還还]是",
    "fix": r"\b(?:fix|address|resolve)\b|修",
    "go_on": r"\b(?:continue|next|again|resume|retry|done|thanks?)\b|[繼继][續续]",
    "findings": r"\b(?:medium|low|high|critical)\b\W{0,3}[:)]|\.\w{1,4}:\d+|\d\d:\d\d:\d\d",
    "opens_with_task": r"\A\W*(?:(?:ok|okay|now|please|can you|could you|@\S+)\W+)*(?:fix|review|check|look|run|commit"
    r"|push"
    r"|read|investigate|explain|show|give|tell|open|continue|find|test|what|why|how)\b",
    "praise": r"\A.{0,80}\b(?:agree|perfect|looks good|love|spot on|aligned|comfortable|makes sense)\b",
    "upkeep": r"\A.{0,300}\b(?:docs?|readme|\w+\.md|typo|comment|tests?)\b",
    "command": r"\A\s*[/@$❯<#*]",
    "but": r"\A\W*(?:no|nope|but|or|actually|wait|hm+|sorry)\b|\A(?:不|但是|可是)",
}
TAIL_CUES = {
    "asks": r"[?？][^?？]{0,120}\Z",
    "offers": r"\b(?:want me to|shall i|should i|would you like|if you want|i can|happy to)\b|要.{0,20}[嗎吗]",
    "choice": r"\b(?:which|prefer\w*|your call|your take|what do you think|pick|choose|either)\b|哪|[還还]是|[覺觉]得",
    "or": r",? or\b[^.?]*\?",
    "options": r"\b(?:option|approach|path|alternative)s?\b|方案|\*\*\(?[a-c]\b|\([a-c1-3]\)",
    "list": r"\n\W*[23][.)]\s",
    "recommends": r"\b(?:recommend\w*|suggest\w*|propos\w+|i['’]d|i would|lean\w*|vote)\b|建[議议]",
    "design": r"\b(?:instead|trade.?offs?|default|design|behaviou?r|switch|rename|replace|flag|api|fallback|simpler"
    r"|cleaner|direction|decision|agree)\b|改成|方向",
    "build": r"\b(?:implement|apply|add|patch|change|wire)\b[^.\n]{0,120}\W*\Z|[實实][作現现]|[動动]手",
    "chore": r"\b(?:commit|push|pr|merge|rebase|amend|run|rerun|check|verify|review|deploy|continue|investigate)\b"
    r"[^.\n]{0,120}\W*\Z",
    "menu": r"\[\w\]",
    "upkeep": r"\b(?:docs?|readme|\w+\.md|typo|comment|tests?)\b.{0,200}\Z",
    "done": r"\b(?:pass(?:es|ed|ing)?|committed|pushed|done|fixed|created|complete\w*|green|merged)\b|完成",
    "fix": r"\b(?:fix\w*|bugs?|issues?|findings?|gaps?)\b|修",
}
_PROMPT = {name: re.compile(cue) for name, cue in PROMPT_CUES.items()}
_TAIL = [re.compile(cue) for cue in TAIL_CUES.values()]


_SIZES = ("under_12", "under_40", "over_150", "over_1000", "opens_session", "lines")
READINGS = (
    "firm",
    "stated",
    "stated_reason",
    "picked",
    "firm_pick",
    "accepts_chore",
    "only_asks",
    "quote_weight",
    "edits_follow",
    "no_edits_follow",
)
NAMES = (
    *PROMPT_CUES,
    *_SIZES,
    *READINGS,
    *(f"{when}_{name}" for when in ("after", "answering", "short_after") for name in TAIL_CUES),
)


def cues(prompt: str, before: str, readings: Sequence[float]) -> NDArray[np.float32]:
    """A value for each of NAMES. What the agent said counts again when the prompt does little but answer it."""
    opening, tail, size = prompt[:OPENING].lower(), before[-TAIL:].lower(), len(prompt)
    said = {name: bool(cue.search(opening)) for name, cue in _PROMPT.items()}
    heard = [bool(cue.search(tail)) for cue in _TAIL]
    sizes = (size < 12, size < 40, size > 150, size > 1000, not before, math.log1p(prompt.count("\n")) / 3)
    answers = said["assent"] or said["pick"]
    again = [cue and when for when in (answers, size < 40) for cue in heard]
    return np.array([*said.values(), *sizes, *readings, *heard, *again], np.float32)


def weight(sentence: str) -> int:
    """How much a sentence sounds like a choice, for picking the one to quote."""
    telling = (
        "lets_design",
        "instead",
        "change",
        "use",
        "keep",
        "remove",
        "add",
        "should",
        "want",
        "content",
        "policy",
        "decide",
    )
    lowered = sentence.lower()
    return sum(bool(_PROMPT[name].search(lowered)) for name in telling)
