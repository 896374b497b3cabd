"""Turns of phrase that say something about a prompt in any project. The detector learns what each is worth."""
# ruff: noqa: E501  (a cue is one line, however many languages it covers)

import re

# Each cue is (alphabetic phrases, matched as whole words; Chinese and Japanese phrases, matched anywhere).
_PROMPT = {
    "opens_no": (
        r"^\W*(?:oh |um+ |hm+,? )?(?:no|nope|nah|wrong|stop|not|nein|non|falsch)(?! need| problem| worries| thanks)",
        r"^(?:不对|不對|不是|不行|错了|錯了|違う|いや|ちがう)",
    ),
    "opens_but": (
        r"^\W*(?:ok,? |yeah,? |yes,? |hm+,? )?(?:but|however|wait|well|hold on|hang on|actually|pero|aber|mais)",
        r"^(?:可是|但是|但|不过|不過|等等|等一下|でも|待って)",
    ),
    "opens_yes": (
        r"^\W*(?:yes|yeah|yep|yup|sure|great|perfect|good|nice|cool|thanks|awesome|excellent|sí|ja|oui)",
        r"^(?:好的|好|可以|對|对|はい|ありがと)",
    ),
    "opens_ok": (r"^\W*(?:ok|okay|alright|right)", ""),
    "opens_task": (
        r"^\W*(?:(?:ok|okay|now|please|next|also),? )*(?:let'?s|add|create|implement|write|review|commit|push|continue|go|run|open|check|read)",
        r"^(?:幫我|帮我|請|请|繼續|继续)",
    ),
    "opens_can": (r"^\W*(?:(?:ok|okay|now),? )*(?:can|could|would) (?:you|we)", ""),
    "opens_wh": (r"^\W*(?:(?:ok|okay|so|and),? )*(?:what|how|where|which|who|when|is there|do we|should)", ""),
    "still": (
        r"still|persists?|no change|same (?:error|issue|problem|thing|result)|keeps? (?:on )?(?!tell|say|ask)\w+ing|todavía|sigue|immer noch|toujours pas",
        r"还是|還是|依然|仍然|一样|一樣|まだ|相変わらず",
    ),
    "broken": (
        r"(?:does ?n.?t|did ?n.?t|do ?n.?t|not|is ?n.?t|won.?t|are ?n.?t|can.?t|cannot) (?:\w+ )?(?:work|show|load|render|compile|build|pass|run|appear|display|chang|updat|start|open|get)\w*|broken?|breaks|fail(?:s|ed|ing|ures?)?|crash\w*|stuck|hangs|no funciona|funktioniert nicht|(?:marche|fonctionne) pas",
        r"不行|没好|沒好|没有解决|沒有解決|失败|失敗|报错|報錯|没用|沒用|坏了|壞了|没有?(?:改变|成功|效果|生效)|沒有?(?:改變|成功|效果|生效)|動かない|直ってない|エラー",
    ),
    "lost": (
        r"lost|missing|gone|disappear\w*|no longer|any ?more|there(?: is|'?s) no|forg[eo]t|missed|left out|olvidaste|vergessen|oublié",
        r"没了|沒了|没有了|沒有了|不见|不見|不再|漏|忘|消え",
    ),
    "wrong": (
        r"wrong|incorrect|not (?:correct|right|true|accurate|good|the case)|mistake|weird|odd|strange|the correct|falsch|faux|incorrecto|mal",
        r"不对|不對|错|錯|怪怪|奇怪|間違|おかしい",
    ),
    "meant": (
        r"i (?:meant?|said|asked|told|wanted|thought|was (?:asking|looking|referring|talking))|told you|you said|not what|that.?s not|referring to|te dije|habe gesagt|j'ai dit|t'ai dit",
        r"我是说|我是說|我的意思|说过|說過|不是.{0,20}[吗嗎]|言った",
    ),
    "why_you": (
        r"why (?:did|do|are|would|is|was|have|has|were|won.?t|did ?n.?t|are ?n.?t|is ?n.?t|you|we|the|not)|por qué|warum|wieso|pourquoi",
        r"为什么|為什麼|为啥|怎么又|怎麼又|なんで|なぜ",
    ),
    "checks": (
        r"did you|have you|you (?:checked|tested|ran|tried).*\?|ha(?:s|ve) (?:this|it|these) been|was (?:this|it|that) \w+ed|at all|are you sure|you sure|really|actually|is it normal|how do you know|bist du sicher|tu es sûr",
        r"确定|確定|真的|有没有|有沒有|本当に",
    ),
    "you_did": (
        r"you(?:'ve| have| just| only| never| also| did ?n.?t| have ?n.?t)? (?:\w+ed|did|made|wrote|broke|put|ran|left|took|forgot|keep|were|are)|your (?:changes?|fix|code|version|last)",
        r"你(?:现在|現在|刚|剛|这样|這樣|把|没|沒|又|改)|勝手に",
    ),
    "dont": (
        r"do ?n.?t|do not|never|stop|avoid|should ?n.?t|should not|must not|no need|not necessary|nunca|no uses|nicht|niemals|jamais|arrête",
        r"不要|别|別|不用|不能|不准|禁止|ないで|やめて",
    ),
    "dislike": (
        r"(?:do ?n.?t|do not|not sure i) (?:like|want|need|think)|prefer|rather|better|cleaner|simpler|concerned|worried|do we (?:really|even)",
        r"不喜欢|不喜歡|不想|比较好|比較好",
    ),
    "should": (r"should|supposed to|ought|must|needs? to be|debería|sollte|devrait", r"应该|應該|べき"),
    "too": (r"too \w+|way to+|to much|demasiado|zu (?:lang|viel)|trop", r"太.{1,4}了|太长|太長|すぎ"),
    "undo": (
        r"revert\w*|undo|undid|roll ?back|put it back|change it back|go back|rückgängig|annule",
        r"改回|还原|還原|撤销|戻して",
    ),
    "already": (r"already|on purpose|before|used to|originally", r"已经|已經|原本|本来|本來"),
    "upset": (r"wtf|fuck\w*|shit|damn|annoying|seriously|ffs|dude+|come on|ugh+", r"[?!？！]{2}|:\("),
    "negated": (r"not|no|\w+n'?t", r"没|沒|不"),
    "asks": ("", r"[?？]\s*$"),
    "ships": (r"commit\w*|push\w*|merge\w*|pr|branch", r"提交"),
}
_REPLY = {
    "claims_done": (
        r"done|fixed|complete[d]?|finished|implemented|should (?:now )?work|now (?:works|shows|has|uses)|resolved|ready|pass(?:es|ed|ing)?|successfully|committed|pushed|green",
        r"完成|已修|修好|已经|已經|通过|通過|成功|しました",
    ),
    "says_try": (
        r"try (?:it|again|this|running|now)|should now|re-?run|refresh|reload|test it|give it a",
        r"试试|試試|测试看|測試看|試して",
    ),
    "reports_edit": (
        r"added|changed|updated|removed|replaced|renamed|moved|wrote|created|installed|ran|switched|used|i.?ve",
        r"改|加|新增|追加|変更",
    ),
    "asks": ("", r"[?？]\W{0,4}$"),
    "offers": (
        r"want me to|shall i|should i|would you like|let me know|if you want|which (?:one|option)|your call",
        r"要不要|需要我|ますか",
    ),
}


def phrases(words: str, anywhere: str = "") -> re.Pattern[str]:
    """A pattern for lower-case text: `words` as whole words, `anywhere` for scripts that have no spaces."""
    parts = [rf"(?<![a-zà-ÿ])(?:{words})(?![a-zà-ÿ])" if words else "", anywhere]
    return re.compile("|".join(part for part in parts if part))


PROMPT = {name: phrases(*pair) for name, pair in _PROMPT.items()}
REPLY = {name: phrases(*pair) for name, pair in _REPLY.items()}
# The agent grants that the person was right.
CONCEDES = phrases(
    r"you(?:'re| are| were) (?:\w+ly )?(?:right|correct)|good (?:catch|point|call)|fair (?:point|enough)|^(?:right|fair|agreed|correct)",
    r"你[说說][得的][对對]|确实|確實|沒錯|没错|有道理|おっしゃる通り",
)
# A shell's prompt, in pasted output.
SHELL = re.compile(r"^[ \t]*(?:[❯❮$] |\S+@\S+.{0,60}[$%#] |\[[\w:-]+\] )", re.MULTILINE)
COMPLAINTS = frozenset(
    ("opens_no", "opens_but", "still", "broken", "lost", "wrong", "meant", "why_you", "you_did", "too", "undo", "upset")
)
