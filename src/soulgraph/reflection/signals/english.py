"""The English grammar of instructions. Patterns ignore case, and those named for a clause match at its start."""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def one_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


VERB = one_of("""
    add address aim alphabeti[sz]e amend annotate answer append apply ask assume attach avoid base be begin branch
    break build bump bundle bypass cache call capitali[sz]e cast catch change check choose cite clean close comment
    commit compare compile confirm convert copy cover create cut declare default define delete deploy describe design
    disable do document drop duplicate edit enable end ensure escape evaluate execute expand explain export expose
    extract fail favou?r fetch finish fix flag follow force force-push format generate get give go group guess
    hallucinate handle hard-?code ignore implement import include indent inline install introduce invent keep label
    leave let limit link lint list lock log look make mark mention merge mock modify move mutate name nest open order
    organi[sz]e overwrite parse pass pick pin place plan post prefer prefix present preserve print propose provide
    publish pull push put query quote raise read rebase rebuild refactor reference reformat regenerate rely remove
    rename repeat replace reply report reset respect respond restart return reuse review rewrite run sanitize save say
    scope search send separate set ship show sign silence skip sort speak specify spell split squash stage start state
    stay stick store structure suggest summari[sz]e suppress swallow switch tag take talk target tell test throw touch
    track translate treat trim try type update upgrade use validate verify wait work wrap write
""")
# What a person's conventions are about, as opposed to what their product does.
CRAFT = one_of("""
    commits? branch(?:es)? prs? pull merges? tests? specs? functions? methods? class(?:es)? components? modules? files?
    code comments? docstrings? docs documentation readme changelog migrations? schema endpoints? quer(?:y|ies) sql
    variables? names? imports? exports? types? dependenc(?:y|ies) packages? scripts? logs? logging errors? exceptions?
    secrets? credentials keys timestamps? dates? strings? answers? replies responses summar(?:y|ies) explanations?
    plans? diffs? changes? constants? config\\w* css styles? hooks? handlers? tables? columns? ids
""")
FILLER = (
    r"ok(?:ay)?|no+(?=[,.!:;]| (?:just|no|use|don't|dont|never|please)\b)|nope|yes|yeah|yep|and|also|but|so|oh|ugh+|"
    r"hm+|um+|well|wait(?! (?:for|until|till))|hey|btw|please|pls|plz|just|then|now|again|actually|seriously|sorry|"
    r"thanks|great|good(?=[,.!])|"
    r"wrong(?=[,.!])|fyi|one more thing|by the way|for the record|(?:important|note|reminder|nit|ps)(?=:)"
)
ASKING = (
    r"(?:can|could|would|will) (?:you|we)(?: maybe| please)?|i(?:'d| would)? (?:want|like|need|expect) you to|let'?s|"
    r"(?:like|as) i (?:said|told you)|i(?:'ve| have)?(?: already)? (?:told you|said|asked you)(?: before)?(?: to)?"
)
OPENING = pattern(rf"^(?:\W*(?:{FILLER}|{ASKING})\b[\s,.!:;-]*)*")
CLOSING = pattern(r"(?:[\s,]+(?:please|pls|plz|thanks|thx|ok|i said|again))*[\s.!?,;:。！？，、]*$")
_MODAL = r"(?:should|must|ha(?:ve|s) to|needs? to|are to)"
_NOT = r"(?:do ?n'?t|do not)"
_URGING = (
    rf"(?:(?:make sure|be sure|try(?= to)|it'?s important|remember|{_NOT} forget)(?: to| that you| you| that we| we)? "
    rf"|(?:you|we) {_MODAL} )"
)
# Any word that could be a bare verb, since the list above cannot be whole.
_BARE = (
    rf"(?:{VERB}|(?!(?:mind|the|an?|in|on|at|with|again|been|seen|heard|had|got|gotten|saw|knew|thought|said|made|ran|"
    r"done|did|went|came|found|felt|sent|meant|happy|good|nice|fun|same|true|false|null|empty|zero|ever|before|when|"
    r"if|have|too|so|one|there|that|it|i|we|you|or|and|vs|visible|wrong|slow|fine|off|up)\b)"
    r"[a-z-]{3,}(?<!s)(?<!ed)(?<!ing)(?<!ly))\b"
)

IMPERATIVE = pattern(
    rf"{_URGING}?(?:only |always |never |first |\w+ly )?{VERB}\b(?! (?:is|are|was|were|has|looks|works|fails|failed|"
    rf"still|"
    rf"you|i|doesn'?t|isn'?t|should|seems|shows)\b)|{_NOT} (?!forget (?!to\b)|know|think|see|understand|get|worry|"
    rf"mind|care|have|"
    rf"remember)\w|"
    r"(?:stop|quit) \w+ing\b"
)
BREAK = pattern(
    rf"\s*(?:[,;:]| [-–—]+)\s+|[，；、：]|\s+(?=(?:and|but|then|also|so)\s+(?:(?:also|then|please)\s+)?"
    rf"(?:always\b|never\b|{_NOT}\b|{VERB}\b))"
)
SETTING = (
    r"(?:in|for|on|across|throughout|within) (?:this|our|the|all(?: my| of my| our)?|every|any|my) "
    r"(?:whole |entire )?(?:repo(?:sitory|s|sitories)?|projects?|code ?base|team)"
)
# A clause that says when or where the next one holds.
CONDITION = pattern(r"(?:when(?:ever)?|if|before|after|(?:every|each|any) ?time|for|in|inside|under|on|unless|while)\b")
FROM_NOW_ON = pattern(
    r"\b(?:from (?:now|here|this point|today) on(?:wards?| out)?|from now(?=,)|henceforth|(?:going|moving) forward|"
    r"as a (?:general |standing |hard )?rule(?: of thumb)?|(?:new|general|house|standing|ground|golden|team|"
    r"one) rule(?=\s*[:,-])|"
    r"^rule(?=:)|(?:our|the|my) (?:convention|policy|rule)(?: here)? is(?: that| to)?|^for future reference|"
    r"remember(?: this)?(?=\s*[:,]| for (?:the )?(?:future|next time)))"
)
# These also open plans and musings, so they count only with an order.
LATER = pattern(
    r"\b(?:in (?:the )?future|for future(?= (?!ref)\w)|next time|(?:every|each|any) ?time (?=you)|whenever (?=you|we)|"
    r"at all times|in general|without exception|no exceptions)"
)
ALWAYS = pattern(
    rf"(?:(?:{SETTING}|(?:when(?:ever)?|before|after|for|in|inside|under) (?:\S+ ){{0,6}}?\S+) )?(?:please )?{_URGING}?"
    rf"(?:always|never(?: ever)?|{_NOT} ever|under no circumstances) (?:\w+ly )?{_BARE}"
    rf"|{_NOT} {VERB}\b.*\b(?:ever|any ?more|ever again)$"
)
# "we never get the callback" reports a fault, so a habit needs a verb of convention.
HABIT = pattern(
    rf"(?:{SETTING} )?(?:we|i) (?:always|never) (?:use|write|prefer|want|squash|rebase|commit|push|merge|keep|put|name|"
    rf"pin|indent|store|mock|edit|deploy|prefix|format|branch)\b|{SETTING},? (?:we (?:only |{_NOT} )?(?:use|prefer|"
    rf"write|keep|put|name)|"
    rf"(?:only use|use only|prefer))\b"
)
UNLESS_ASKED = pattern(
    rf"{_NOT} (?:\S+ ){{1,8}}(?:without (?:my |first )?(?:ask|permission|approval|authori|checking with)|"
    rf"unless i (?:ask|say|tell))"
)
NEVER_THAT = pattern(r"(?:,| and| but) never (?!mind)")
MUST_ALWAYS = pattern(
    rf"(?P<subject>(?:\S+ ){{1,7}}?)(?:{_MODAL} (?:always|never)|(?:always|never) {_MODAL}|{_MODAL} not .*\bever|"
    rf"always go(?:es)? in)\b"
    rf"|(?P<every>(?:all|every|any) (?:\S+ ){{1,4}}?)(?:{_MODAL}|needs?)\b"
)
IS_CRAFT = pattern(rf"\b{CRAFT}\b")
# What the product should do, rather than the agent.
BEHAVIOUR = pattern(
    r"\b(?:always|never) (?:be )?(?:show|display|render|hide|redirect|visible|hidden|appear|scroll|play|highlight|stay|"
    r"open|select|focus|cent(?:er|re))n?\b(?! me)"
)
STATEMENT = pattern(
    r"(?:i|i'll|i'm|im|my|it|it's|the|they|this|that|there|he|she|we'll|we (?:will|might|may|could|can))\b"
)
WISH = pattern(rf"\b{_MODAL}\b|\bi(?:'d| would)? (?:want|prefer|like|expect)\b|\bi {_NOT} want\b|\bgo(?:es)? in")
TEMPORARY = pattern(
    r"\b(?:for now|(?:this|just) once|this (?:one )?time|today|tonight|for (?:tomorrow|later)|temporar\w+|right now|"
    r"at the moment|"
    r"for the moment|"
    r"for the time being|yet|for th(?:is|e) (?:one\b|task|ticket|session|pr\b|run|demo|spike|experiment|prototype)|"
    r"(?:in|during) this (?:task|ticket|session|pr|chat|conversation|case|run)|this (?:week|sprint|morning|afternoon)|"
    r"until (?:tomorrow|monday|friday|then|the \w+ (?:is|lands))|as an exception|one-off|while i(?:'m| am)?)\b"
)
REPORTED = pattern(
    r"(?<!\bi )(?<!\bi've )(?<!already )\b(?:says?|said|saying|reads|states|claims|suggests|recommends|wrote|"
    r"told (?:me|us)|"
    r"tells (?:me|us)|according to|used to|the (?:text|message|label|sentence|slogan|title)(?=:))\b"
)
CHANGE_OF_MIND = pattern(
    r"changed? (?:of |my |our )(?:mind|plan)|forget (?:what i|that rule|the \S+ rule|my (?:earlier|previous))|"
    r"scra(?:p|tch) (?:that|the \S+ rule|what)|take (?:that|it) back|second thoughts?|i was wrong|ignore (?:what i|my)|"
    r"(?:we|i)(?:'ve| have|'re| are)? (?:switch|mov|migrat)(?:ed|ing) (?:back |over )?(?:to|from|away|off)"
)
NO_LONGER = pattern(r"no longer|any ?more|after all")  # a change of mind only within an instruction
# Says how the work is to be done, which is what sets a habit apart from a task such as "commit and push".
MANNER = pattern(
    r"\b(?:short(?:er)?|briefly|(?:be|keep .*|a) brief|concise(?:ly)?|terse|small(?:er)?|minimal|simple|plain|"
    r"meaningful|atomic|"
    r"separate(?:ly)?|"
    r"individual|logical|smart|focused|descriptive|conventional|consistent|fresh|multiple|per|each|every \w+ you|only|"
    r"without|instead|rather than|yourself|myself|manually|locally|before|beforehand|as you go|"
    r"parallel|sub-?agents?|step by step|one at a time|long.term|thorough(?:ly)?|draft|in english|"
    r"off (?:of )?(?:main|master|develop)|new branch)\b|(?:,| and| but) (?:not|no)\b|\bno \w+"
)
# "We should add a cache" plans the product. "We should not log tokens" is about the work.
PLANNING = pattern(rf"we {_MODAL} (?!not\b|never|avoid|always|make sure)")
URGED = pattern(
    rf"{_URGING}|{_NOT} |never |always |stop |quit |avoid |prefer |follow |stick |keep (?!going|it up|on)|use "
)
FIRST = pattern(r"(?!commit|push|merge|fix|do (?:it|that|this))\w+ .*\bfirst$")
# Short of an order, but it says what is wanted.
PREFERENCE = pattern(
    rf"(?:i(?:'d| would)? (?:really |much )?(?:prefer|rather|hate|dislike|{_NOT} (?:like|want|need))|"
    rf"i (?:want|like)(?! to| that| it| this| the)|"
    rf"(?:we|this (?:repo|project|codebase)) (?:only |{_NOT} |never |always |does ?n'?t )?(?:use|prefer|install|write|"
    rf"keep|put|name|indent|run)s?|"
    rf"no more|no need (?:to|for)|less|fewer|i(?:'ll| will)? (?:handle|do|merge|push|commit|review) .*\b(?:myself|"
    rf"manually)|i handle)\b"
    rf"|(?:\S+ ){{1,8}}?(?:should(?:n'?t)?|must(?:n'?t)?|belongs?)\b(?! (?:i|we)\b)"
)
# "f-strings please", "tabs, not spaces", "no emojis", "too many comments"
FRAGMENT = pattern(
    r"(?:\S+ ){1,5}(?:please|pls|plz|only)\W*$|"
    r"(?:\S+ ){0,3}\S+(?<!\bis)(?<!\bare)(?<!\bwas)(?<!\bdoes)(?<!\bdid)(?<!'s)(?<!thats)(?<!\bits),? (?:not|"
    r"instead of|rather than|over) \S|"
    r"no (?!i\b|it\b|the\b|that|this|wait|change|luck|idea|thanks)\w{3}|"
    r".*\btoo (?:long|wordy|verbose|many|much|chatty|formal|big|vague)\b"
)
QUESTION = pattern(r"do (?:we|you|i|they)\b|be\b(?! \w+(?:ful|ive|ise|ent|ic|ief|it|est)\b)|say we\b")
# A question, a fault or a feature, although it may say "not" or "should".
NO_WISH = pattern(
    r"^(?:what|how|why|where|which|who|is|are|does|do)\b|be able to|"
    r"\b(?:does|do|did|is|are|was|will|ca)(?: not|n'?t|nnot) (?:work|load|show|run|start|appear|av)"
)
ADDED = pattern(r"\W*(?:and )?also (?:update|run|bump)\b")  # a step that the agent had left out
CONTRAST = pattern(r"not\b|no \w+\W*$|instead|rather|而不是|不是")
DID_YOU = pattern(
    r"(?:why )?(?:did|have|didn'?t|haven'?t) you (?:not |actually |even |really |ever |"
    r"already )*(?:(?:remember|forget|forgotten|bother) to )?(?=\w)"
    r"|you (?:forgot to|did ?n'?t|did not|need to|have to)(?: even| actually)? "
)
# Words that point at something in the conversation.
POINTING = pattern(
    r"\b(?:this|these|those|that)(?! (?:is|are|was|were|has|have|can|will|you|we|i|\w+s)\b)(?! (?:repo|project|"
    r"code ?base|team))\b|"
    r"^(?:this|that|these|those|it|they)\b|^(?:\S+ ){1,2}(?:it|them|that|this|these|those)\b|"
    r"\b(?:there|above|the other|the same|the rest|the last|as before|"
    r"(?:option|step|phase|issue|line|item|number|pr) #?\d+)\b|\bdo \d|https?://|(?<!^)\bhere\b(?<!use here)"
)
