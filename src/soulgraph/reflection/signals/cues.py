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
    "opens_hm": (r"^\W*(?:hm+|u+m+|uh+|ugh+|oh|huh|sorry|argh|eh)", r"^(?:呃|唉|欸|えっ|あれ)"),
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
    "again": (r"again|another|otra vez|de nuevo|schon wieder|encore", r"又|また"),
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
    "why": (r"^\W*why", ""),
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
    "instead": (
        r"instead|rather than|not \w+ but|en vez de|en lugar de|statt|au lieu|plutôt",
        r"而不是|改成|改用|ではなく|じゃなく",
    ),
    "comma_not": (r"\w, (?:and )?not|\w, never", r"，不是"),
    "should": (r"should|supposed to|ought|must|needs? to be|debería|sollte|devrait", r"应该|應該|べき"),
    "too": (r"too \w+|way to+|to much|demasiado|zu (?:lang|viel)|trop", r"太.{1,4}了|太长|太長|すぎ"),
    "undo": (
        r"revert\w*|undo|undid|roll ?back|put it back|change it back|go back|rückgängig|annule",
        r"改回|还原|還原|撤销|戻して",
    ),
    "removes": (
        r"remove|delete|drop|get rid|take .{1,30} out|lose the|cut|rewrite|reword|replace|swap|switch|redo",
        r"删|刪|拿掉|去掉",
    ),
    "already": (r"already|on purpose|before|used to|originally", r"已经|已經|原本|本来|本來"),
    "upset": (r"wtf|fuck\w*|shit|damn|annoying|seriously|ffs|dude+|come on|ugh+", r"[?!？！]{2}|:\("),
    "but": (r"but|though|however", r"但是|可是|不过|不過"),
    "now": (
        r"now (?:it|the|there|i|we|when)\S*|(?:is|are|it.?s) now|after (?:your|the|this) (?:change|fix)",
        r"现在|現在|改完",
    ),
    "just": (r"just|only", ""),
    "negated": (r"not|no|\w+n'?t", r"没|沒|不"),
    "asks": ("", r"[?？]\s*$"),
    "tag_question": (
        r"right\?+|or (?:is|does|not)\b.{0,12}\?|shouldn.?t (?:the|we|it)|isn.?t (?:it|that|this|your)",
        r"吧[?？]",
    ),
    "one_off": (
        r"changed my mind|on second thought|never ?mind|my (?:bad|mistake|fault)|for now|this once",
        r"算了|やっぱり",
    ),
    "review": (r"review\w*|comments?|findings?|feedback|severity|medium|coderabbit|bugbot|issues? #?\d+", ""),
    "ships": (r"commit\w*|push\w*|merge\w*|pr|branch", r"提交"),
    "works": (
        r"works?(?: now)?[.!]*$|worked|working now|looks? (?:good|great|right|fine)|fixed|lgtm|thanks?|thx",
        r"好了|成功了|可以了|谢谢|謝謝|直った",
    ),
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
    "mid_work": (r"let me|i.?ll|now i|i will|i.?m going to", r"[:：]\s*$|让我|讓我"),
    "apologises": (r"you.?re (?:absolutely )?right|sorry|my mistake|apolog\w+|good catch", r"抱歉|你说得对|你說得對"),
}
# How the agent takes the prompt.
_ANSWER = {
    "concedes": (
        r"you(?:'re| are| were) (?:\w+ly )?(?:right|correct)|good (?:catch|point|call)|fair (?:point|enough)|^(?:right|fair|agreed|correct)",
        r"你[说說][得的][对對]|确实|確實|沒錯|没错|有道理|おっしゃる通り",
    ),
    "apologises": (
        r"sorry|apolog\w+|my (?:bad|mistake|fault|error)|i (?:was wrong|missed|forgot|misread|misunderstood|should have|shouldn't have|assumed|broke|introduced|overlooked|didn't|had not)",
        r"抱歉|对不起|對不起|我漏|我搞[错錯]|すみません|申し訳",
    ),
    "realises": (r"^(?:ah+|oh|i see|got it|understood|hm+)", r"^(?:了解|明白|啊)"),
    "repairs": (
        r"the (?:real |actual )?(?:issue|problem|bug|cause) (?:is|was)|root cause|fix|fixed|fixing|investigate|debug|still|revert\w*|restor\w+|instead|actually",
        r"问题|問題|根因|原因|修",
    ),
    "owns": (
        r"my (?:\w+ )?(?:change|fix|code|test|edit|patch|implementation|approach)\w*|i (?:just )?(?:added|wrote|used|left|made|changed)",
        "",
    ),
}


def phrases(words: str, anywhere: str = "") -> re.Pattern[str]:
    """A pattern for lower-case text: `words` as whole words, `anywhere` for scripts that have no spaces."""
    parts = [rf"(?<![a-zà-ÿ])(?:{words})(?![a-zà-ÿ])" if words else "", anywhere]
    return re.compile("|".join(part for part in parts if part))


PROMPT = {name: phrases(*pair) for name, pair in _PROMPT.items()}
REPLY = {name: phrases(*pair) for name, pair in _REPLY.items()}
ANSWER = {name: phrases(*pair) for name, pair in _ANSWER.items()}
# A reviewer's finding, passed on. It is about the code, and not the person's verdict on the agent.
FINDING = re.compile(r"^[-*•\d. ]{0,8}[(\[]?(?:High|Medium|Low|Critical|P[0-3])(?:[:)\]]| Severity)", re.MULTILINE)
# In pasted output, as opposed to the person's words.
FAILURE = phrases(
    r"error|errors|fail|failed|failure|panic|traceback|exception|fatal|undefined|not found|exit (?:code|status) [1-9]"
)
SHELL = re.compile(r"^[ \t]*(?:[❯❮$] |\S+@\S+.{0,60}[$%#] |\[[\w:-]+\] )", re.MULTILINE)
COMPLAINTS = frozenset(
    ("opens_no", "opens_but", "still", "broken", "lost", "wrong", "meant", "why_you", "you_did", "too", "undo", "upset")
)
