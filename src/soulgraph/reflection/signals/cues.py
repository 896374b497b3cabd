"""Phrase patterns that are features of the correction detector, for lower-case text. Training sets their weights."""

from soulgraph.text.phrases import DONE, NEGATION, NO, OFFER_WORDS, YES, phrases

COMPLAINTS = {
    "opens_no": NO,
    "opens_but": phrases(  # "ok, but"
        r"^\W*(?:ok,? |yeah,? |yes,? |hm+,? )?(?:but|however|wait|well|hold on|hang on|actually)",
        r"^(?:可是|但|不[过過]|等等|等一下)",
    ),
    "still": phrases(  # "same error"
        r"still|persists?|no change|same (?:error|issue|problem|thing|result)|keeps? (?:on )?(?!tell|say|ask)\w+ing",
        r"[还還]是|依然|仍然|一[样樣]",
    ),
    "broken": phrases(  # "doesn't compile"
        r"(?:does ?n.?t|did ?n.?t|do ?n.?t|not|is ?n.?t|won.?t|are ?n.?t|can.?t|cannot) (?:\w+ )?"
        r"(?:work|show|load|render|compile|build|pass|run|appear|display|chang|updat|start|open|get)\w*"
        r"|broken?|breaks|fail(?:s|ed|ing|ures?)?|crash\w*|stuck|hangs",
        r"不行|失[败敗]|[报報][错錯]|[坏壞]了|[没沒](?:好|用|有解[决決]|有?(?:改[变變]|成功|效果|生效))",
    ),
    "lost": phrases(  # "the sidebar is gone"
        r"lost|missing|gone|disappear\w*|no longer|any ?more|there(?: is|'?s) no|forg[eo]t|missed|left out",
        r"[没沒]有?了|不[见見]|不再|漏|忘",
    ),
    "wrong": phrases(  # "that's not right"
        r"wrong|incorrect|not (?:correct|right|true|accurate|good|the case)|mistake|weird|odd|strange|the correct",
        r"不[对對]|[错錯]|怪怪|奇怪",
    ),
    "meant": phrases(  # "i meant the other one"
        r"i (?:meant?|said|asked|told|wanted|thought|was (?:asking|looking|referring|talking))|told you|you said"
        r"|not what|that.?s not|referring to",
        r"我是[说說]|我的意思|[说說][过過]|不是.{0,20}[吗嗎]",
    ),
    "why_you": phrases(  # "why did you"
        r"why (?:did|do|are|would|is|was|have|has|were|won.?t|did ?n.?t|are ?n.?t|is ?n.?t|you|we|the|not)",
        r"[为為]什[么麼]|为啥|怎[么麼]又",
    ),
    "you_did": phrases(  # "you just deleted"
        r"you(?:'ve| have| just| only| never| also| did ?n.?t| have ?n.?t)? "
        r"(?:\w+ed|did|made|wrote|broke|put|ran|left|took|forgot|keep|were|are)"
        r"|your (?:changes?|fix|code|version|last)",
        r"你(?:[现現]在|[刚剛]|[这這][样樣]|把|[没沒]|又|改)",
    ),
    "too": phrases(r"too \w+|way to+|to much", r"太.{1,4}了|太[长長]"),  # "too long"
    "undo": phrases(  # "put it back"
        r"revert\w*|undo|undid|roll ?back|put it back|change it back|go back", r"改回|[还還]原|撤销"
    ),
    "upset": phrases(r"wtf|fuck\w*|shit|damn|annoying|seriously|ffs|dude+|come on|ugh+", r"[?!？！]{2}|:\("),  # "ugh"
}
_ASKS = phrases("", r"[?？]\W{0,4}$")  # "is it?"
_CHECKS = phrases(  # "did you run it?"
    r"did you|have you|ha(?:s|ve) (?:this|it|these) been|was (?:this|it|that) \w+ed|you sure|how do you know|at all",
    r"[确確]定|真的|有[没沒]有",
)
PROMPT = {**COMPLAINTS, "opens_yes": YES, "negates": NEGATION, "asks": _ASKS, "checks": _CHECKS}
# In the end of the agent's turn before the prompt.
REPLY = {
    "claims_done": DONE,
    "reports_edit": phrases(  # "i've renamed it"
        r"added|changed|updated|removed|replaced|renamed|moved|wrote|created|installed|ran|switched|used|i.?ve",
        r"改|加|新增",
    ),
    "asks": _ASKS,
    "offers": phrases(OFFER_WORDS),
}
