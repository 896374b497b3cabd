"""Patterns for English instructions. They ignore case, and those for a clause match at its start."""

import re

from soulgraph.text.phrases import YES_WORD, one_of, pattern

VERB = one_of("""
    add address aim amend annotate answer apply approve ask assume attach avoid base begin branch break build bump
    bypass cache call catch change check choose cite clean close comment commit compare compile confirm convert copy
    cover create cut declare define delete deploy describe disable document drop edit enable ensure explain export
    expose extract fetch finish fix follow force format generate give group guess handle hard-?code ignore implement
    import include indent inline install keep label leave let limit link lint list log look make mark mention merge mock
    modify move name open overwrite parse pass pin place plan post prefer prefix print publish pull push put raise read
    rebase rebuild refactor regenerate release rely remove rename replace reply report reset respond restart return
    reuse review rewrite run save say search send set ship show sign skip sort spell split squash start stick store
    summari[sz]e switch tag take tell test throw touch translate treat try update upgrade use validate verify wait work
    wrap write
""")
# What follows "always" or "never" in a report, as in "never works on Safari" or "we never get the callback".
_EVENT = one_of("""
    appear arrive complete connect crash display end fail finish fire freeze get go hang happen hear load mind need
    notice reach receive recover render seem see show stop succeed time trigger want
""")
_NOT_AN_ORDER = one_of("""
    mind get see hear receive reach know have the an? in on at with again been seen heard had has got gotten saw knew
    thought said made ran done did does went came found felt sent meant tried is was were happy good nice fun same true
    false null empty zero ever before when if too so one there that this it i we you or and vs visible wrong slow fine
    off up really quite
""")
# Any other word is taken for a verb, since no list of them is whole.
_ANY_VERB = rf"(?!(?:{_NOT_AN_ORDER}|(?:{VERB}|{_EVENT})(?:e?s|e?d|ing))\b)[a-z-]{{2,}}\b"  # "embed"
# What a person's conventions are about, as opposed to what their product does.
CRAFT = one_of("""
    commits? branch(?:es)? prs? pull merges? tests? specs? functions? methods? class(?:es)? components? modules? files?
    code comments? docstrings? docs documentation readme changelog migrations? schema endpoints? quer(?:y|ies) sql
    variables? names? imports? exports? types? dependenc(?:y|ies) packages? scripts? logs? logging errors? exceptions?
    secrets? credentials keys timestamps? dates? strings? answers? replies responses summar(?:y|ies) explanations?
""")
_FILLER = (  # "ok"
    rf"ok(?:ay)?|no+(?=[,.!:;]| (?:just|no|use|don'?t|never|please)\b)|nope|{YES_WORD}|and|also|but|so|oh|ugh+|hm+|"
    r"um+|well|wait(?! (?:for|until|till))|hey|btw|please|pls|plz|just|then|now|again|actually|seriously|sorry|thanks|"
    r"great|(?:good|wrong)(?=[,.!])|fyi|one more thing|by the way|(?:important|note|reminder|nit|ps)(?=:)"
)
# "could you", "I told you to"
ASKING = (
    r"(?:can|could|would|will) (?:you|we)(?: maybe| please)?|i(?:'d| would)? (?:want|like|need|expect) you to|let'?s|"
    r"(?:like|as) i (?:said|told you)|i(?:'ve| have)?(?: already)? (?:told you|said|asked you)(?: before)?(?: to)?"
)
OPENING = pattern(rf"^(?:\W*(?:{_FILLER}|{ASKING})\b[\s,.!:;-]*)*")  # "ok so could you"
CLOSING = pattern(r"(?:[\s,]+(?:please|pls|plz|thanks|thx|ok|i said|again))*[\s.!?,;:。！？，、]*$")  # ", thanks!"
MODAL = r"(?:should|must|ha(?:ve|s) to|needs? to|are to)"  # "needs to"
_NOT = r"(?:do ?n'?t|do not)"
# "make sure you", "you should"
URGING = rf"(?:(?:make sure|be sure|remember|{_NOT} forget)(?: to| that you| you| we)? |(?:you|we) {MODAL} )"
# "in this repo"
SETTING = (
    r"(?:in|for|on|across|throughout|within) (?:this|our|the|all(?: my| of my| our)?|every|any|my) "
    r"(?:whole |entire )?(?:repo(?:sitory|s|sitories)?|projects?|code ?base|team)"
)

# Between two clauses: "…, use pnpm", "… and never push"
BREAK = pattern(
    rf"\s*(?:[,;:]| [-–—]+)\s+|[，；、：]|\s+(?=(?:and|but|then|also|so)\s+(?:(?:also|then|please)\s+)?"
    rf"(?:always\b|never\b|{_NOT}\b|{VERB}\b))"
)
# A clause that says when or where the next one holds: "before you commit"
CONDITION = pattern(r"(?:when(?:ever)?|if|before|after|(?:every|each|any) ?time|for|in|inside|under|on|unless|while)\b")
# "use pnpm", "don't push", "stop asking"
IMPERATIVE = pattern(
    rf"{URGING}?(?:only |always |never |first )?{VERB}\b(?! (?:is|are|was|were|has|looks|works|fails|failed|still|you|"
    rf"i|doesn'?t|isn'?t|should|seems|shows)\b)|{_NOT} (?!forget|know|think|see|understand|get|worry|mind|care|have)\w|"
    r"(?:stop|quit) \w+ing\b"
)
# Short of an order, it still says what is wanted: "we use tabs", "no emojis", "tabs, not spaces", "f-strings please"
PREFERENCE = pattern(
    rf"i (?:prefer|{_NOT} want|want(?! to))\b|(?:we|this (?:repo|project)) (?:only |{_NOT} )?{VERB}s?\b|"
    r"(?:no|not) (?!i\b|it\b|the\b|that|this|wait|change|luck|idea|thanks|sure|yet|work|what|really|quite)\w{3}|"
    r"(?!it|that|this)(?:\S+ )?\S+,? (?:not|instead of) \S|(?:\S+ ){1,3}(?:please|pls|only)\W*$"
)
# "did you run the tests?" asks for them to be run.
DID_YOU = pattern(r"(?:did|have) you (?:actually |even |really |already )*|you (?:forgot to|did ?n'?t) ")

# "from now on", "house rule:"
FROM_NOW_ON = pattern(
    r"\b(?:from (?:now|here|this point|today) on(?:wards?| out)?|henceforth|(?:going|moving) forward|"
    r"as a (?:general |standing |hard )?rule(?: of thumb)?|(?:^|(?:new|general|house|ground|team) )rule(?=\s*[:,-])|"
    r"(?:our|the|my) (?:convention|policy|rule)(?: here)? is(?: that| to)?|^remember(?=:)|"
    r"(?:^|(?<=\d\) ))in (?:the )?future(?=,))"
)
# A clause that is a rule by itself: "always pin versions", "we never import inline", "don't push unless I ask"
ALWAYS = pattern(
    rf"(?:(?:{SETTING}|(?:when(?:ever)?|before|after|for|in|inside|under) (?:\S+ ){{0,6}}?\S+) )?(?:please )?"
    rf"(?:{URGING}|we )?(?:always|never(?: ever)?|{_NOT} ever|under no circumstances) {_ANY_VERB}"
    rf"|{_NOT} {VERB}\b.*\b(?:ever|ever again)$|i (?:always|never) want\b|{SETTING},? (?:we (?:only |{_NOT} )?{VERB})\b"
    rf"|{_NOT} (?:\S+ ){{1,8}}(?:without (?:my |first )?(?:ask|permission|approval|authori)|unless i (?:ask|say|tell))"
)
WHENEVER = pattern(r"(?:whenever|(?:every|each|any) ?time) you\b")  # "whenever you add a route"
# "tests must never sleep"
MUST_ALWAYS = pattern(
    rf"(?:\S+ ){{0,3}}{CRAFT} (?:\S+ ){{0,3}}?(?:{MODAL} (?:always|never)|(?:always|never) {MODAL}|"
    rf"{MODAL} not .*\bever)\b"
)
# Whatever `ALWAYS`, `WHENEVER` or `MUST_ALWAYS` matches has one of these, which are much quicker to look for.
MAY_BE_A_RULE = re.compile(r"always|ever|time you|no circumstances|without |unless i|repo|project|code ?base|team")
# What the product should do, rather than the agent: "always show the total"
BEHAVIOUR = pattern(
    r"\b(?:always|never) (?:be )?(?:show|display|render|hide|redirect|visible|hidden|appear|scroll|play|highlight|stay|"
    r"open|select|focus|cent(?:er|re))n?\b(?! me)"
)
# After "from now on", news and not a rule: "I'll be on the laptop"
STATEMENT = pattern(
    rf"(?:i|i'?m|my|it|the|they|this|that|there|we'll|we (?:will|might|may|could|can))\b"
    rf"(?!.*\b(?:{MODAL}|want|prefer)\b)"
)
# "just this once"
TEMPORARY = pattern(
    r"\b(?:for now|(?:this|just) once|this (?:one )?time|today|tonight|temporar\w+|right now|(?:at|for) the moment|"
    r"for the time being|yet|(?:for|in|during) this (?:one|task|ticket|session|pr|chat|case|run|demo|spike)|"
    r"this (?:week|sprint)|until (?:tomorrow|monday|friday|then)|as an exception|one-off|while i(?:'m| am)?)\b"
)
# Someone else's words follow: "the linter says"
REPORTED = pattern(
    r"(?<!\bi )(?<!\bi've )(?<!already )\b(?:says?|said|saying|reads|states|claims|suggests|recommends|wrote|"
    r"(?:told|tells) (?:me|us)|according to|used to|the (?:text|message|label|sentence|slogan|title)(?=:))\b"
)
# May take a rule back: "forget the changelog rule", "you can stop doing that". It errs towards yes.
TAKES_BACK = pattern(
    rf"\b(?:changed? (?:of |my |our )mind|(?<!n't )(?<!nt )(?<!not )(?<!never )forget|scra(?:p|tch)|never ?mind|"
    rf"take (?:that|it) back|second thoughts?|i was (?:wrong|too|being)|what i (?:said|told)|no longer|"
    rf"any ?(?:more|longer)|after all|these days|"
    rf"no need|{_NOT} (?:bother|worry)|(?:you|we|i) {_NOT} (?:care|have to|need to)|"
    rf"you (?:can|may)|feel free|"
    rf"(?:is|are|'s) (?:\w+ )?(?:fine|ok|okay|allowed|dead|over|gone|lifted|obsolete|pointless)|"
    rf"(?:that|the|my|our) (?:\S+ ){{0,3}}(?:rule|ban|policy|convention|requirement|(?<!the )thing)|"
    rf"we(?:'ve| have)? (?:switched|moved|dropped|stopped|ditched|gave up))\b"
)
# Words that point at something in the conversation: "do that", "the other one"
POINTING = pattern(
    r"\b(?:this|these|those|that)(?! (?:is|are|was|were|has|have|can|will|you|we|i|\w+s)\b)(?! (?:repo|project|"
    r"code ?base|team))\b|^(?:this|that|these|those|it|they)\b|^(?:\S+ ){1,2}(?:it|them|that|this|these|those)\b|"
    r"\b(?:there|above|the other|the same|the rest|the last|as before|"
    r"(?:option|step|phase|issue|line|item|number|pr) #?\d+)\b|\bdo \d|https?://|(?<!^)\bhere\b(?<!use here)"
)
