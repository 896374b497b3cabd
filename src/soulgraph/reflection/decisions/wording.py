"""Patterns for English statements of a choice: their verbs, what commits to them, and what takes that back."""

from soulgraph.text.phrases import NEGATION, YES_WORD, pattern

# Words that may stand before the verb: "just ", "go ahead and "
ADVERBS = (
    r"(?:(?:just|still|also|now|then|actually|definitely|officially|finally|simply|only|all|please|instead|be"
    r"|go ahead and) )*"
)
# Verbs, grouped by what they do to the thing that follows.
USE = (
    r"us(?:e|ing)|go(?:ing)? (?:with|for)|went with|adopt(?:ing)?|pick(?:ing|ed)?|choos(?:e|ing)|chosen?"
    r"|standardi[sz](?:e|ing) on|settl(?:e|ing|ed) on|land(?:ed)? on|opt(?:ed|ing)? for|roll(?:ing)? with|locking in"
    r"|lock in|committing to"
)
KEEP = r"stick(?:ing)? (?:with|to)|stay(?:ing)? (?:with|on)|keep(?:ing)?(?: using)?"
SWITCH = (
    r"switch(?:ing|ed)?|mov(?:e|ing|ed)|migrat(?:e|ing|ed)|chang(?:e|ing|ed)|go(?:ing)?(?= back)|revert(?:ing)?"
    r"|return(?:ing)?(?= to)|port(?:ing)?|convert(?:ing)?|renam(?:e|ing|ed)|upgrad(?:e|ing)|downgrad(?:e|ing)"
    r"|rais(?:e|ing)|lower(?:ing)?|bump(?:ing)?|increas(?:e|ing)|reduc(?:e|ing)|relicens(?:e|ing)|roll(?:ing)?(?= back)"
    r"|transition(?:ing)?|shift(?:ing)?|cut(?:ting)?(?= over)"
)
REPLACE = r"replac(?:e|ing|ed)|swap(?:ping|ped)?(?: out)?"
DROP = (
    r"drop(?:ping)?|ditch(?:ing)?|remov(?:e|ing)|scrap(?:ping)?|kill(?:ing)?(?: off)?|abandon(?:ing)?|retir(?:e|ing)"
    r"|get(?:ting)? rid of|rip(?:ping)? out|giv(?:e|ing) up(?: on)?|stop(?:ping)? (?:using|supporting|offering)"
    r"|no more|forget(?: about)?|(?:not|no longer|never) (?:be |going to |gonna )?(?:us(?:e|ing)|support(?:ing)?"
    r"|offer(?:ing)?|going with|doing)|sunset(?:ting)?"
    r"|deprecat(?:e|ing)|discontinu(?:e|ing)|ax(?:e|ing)|cutting|dump(?:ing)?|done with|against|leaving"
)
PLACE = (
    r"stor(?:e|ing)|host(?:ing)?|deploy(?:ing)?|put(?:ting)?|cach(?:e|ing)|sav(?:e|ing)|serv(?:e|ing)|send(?:ing)?"
    r"|writ(?:e|ing)|rewrit(?:e|ing)|build(?:ing)?|licens(?:e|ing)|log(?:ging)?|handl(?:e|ing)|manag(?:e|ing)"
    r"|set(?:ting)?|cap(?:ping)?|limit(?:ing)?|pin(?:ning)?|default(?:ing)?|hash(?:ing)?|indent(?:ing)?|format(?:ting)?"
    r"|run(?:ning)?|keep(?:ing)?|ship(?:ping)?|do(?:ing)?|releas(?:e|ing)|publish(?:ing)?"
)
NAME = r"call(?:ing)?|nam(?:e|ing)|mak(?:e|ing)"
POLICY = r"support(?:ing)?|requir(?:e|ing)|allow(?:ing)?|target(?:ing)?|enforc(?:e|ing)|offer(?:ing)?|self.host(?:ing)?"
VERB = rf"(?:{USE}|{DROP}|{KEEP}|{SWITCH}|{REPLACE}|{PLACE}|{NAME}|{POLICY})\b"
SHAPE = r"(?:add|introduce|expose|split|put|have|hide|delete)\b"  # verbs that shape the product
STEP = r"(?:see|look|check|try|start|run|test|fix|go|get|talk|move on|do (?:it|this|that|so))\b"  # steps of the work
CLAUSE_START = r"(?:^|(?<=[,:;] )|(?<= - )|(?<=— )|(?<=\bso )|(?<=\bok )|(?<=\bjust )|(?<=\bactually )|(?<=\bplease ))"

# Each of these ends where the choice begins. "we decided to ", "change of plan for hosting: "
DECLARED = pattern(
    rf"(?:\b(?:we|i|team)(?:'ve|'re| have| has| had| all| are| just| finally)* |{CLAUSE_START}(?:it'?s |that'?s )?)"
    r"(?:(?:decided|agreed(?= to | on | that ))(?:(?: to| that| on| upon| for)? |[:,] ?)"
    r"(?!with\b|yet\b|what\b|whether\b|against\b)|opted to "
    r"|(?=(?:settled on|landed on|opted for|went with|chose(?! what)|chosen|picked(?! up)) ))"
    r"|\b(?:decision|final (?:call|answer|choice)|made (?:the|a|our) (?:call|decision)|changed (?:my|our) minds?"
    r"|(?:change (?:of|in)|new) plans?)"
    r"(?P<about> (?:on|for|about) [^:,]{2,40})?(?: ?[:—] ?| - |, | is (?:to |that )?)"
)
# The words that lead up to a verb of choice, the most committed first.
LEADS = {
    # "let's ", "we're going to ", or nothing before "going with"
    "committed": pattern(
        r"(?:\b(?:we'?re|we are|we'?ve|we have)(?: going to| gonna)?|\bwe(?:'ll| will| shall)|\blet'?s|\blet us"
        r"|\bwe(?= (?:no longer|go with))|\bi(?:'ll| will|'?m| am)(?= go(?:ing)? with| switching)"
        rf"|\b(?:from now on|going forward),?(?: we)?) {ADVERBS}(?={VERB})"
        rf"|{CLAUSE_START}(?=(?:going|sticking) (?:with|back to) |switching |ditching |moving to )"
    ),
    # "I think we should ", "yes, let's ", or "let's " before a verb that shapes the product
    "advised": pattern(
        r"(?:\bi (?:think|guess|feel)(?: like)? (?:(?:\S+ ){1,3}should|it'?s better(?: to)?)"
        r"|\bi(?:'d| would)? suggest we|\bi(?:'d| would) (?:prefer|rather)(?: that| we)?"
        rf"|^{YES_WORD}\W+(?:then )?let'?s|\blet'?s(?= {ADVERBS}{SHAPE})"
        rf"|^(?:{YES_WORD}|no)\W*(?= {ADVERBS}(?:{SHAPE}|{USE}|{KEEP}|{DROP}) )) {ADVERBS}(?!{STEP})"
    ),
    # "we should ", "I'd like to "
    "wished": pattern(
        r"\b(?:we (?:should|need to|have to|must)|(?:^|(?<=, )|(?<=\bi guess )|(?<=\bi think ))we can"
        rf"|i(?:'d| would)? (?:like|want|prefer)(?: us)? to|i'd(?: rather)?) {ADVERBS}(?={VERB})"
    ),
    # nothing, before "switch to"
    "ordered": pattern(rf"{CLAUSE_START}(?={VERB} )(?!\w+(?:ing|ed) )"),
}
# "option 2", "方案 B"
LABEL = pattern(r"(?:(?:option|approach|path|plan|方案) ?)?[#(]?[a-e1-9]\)?(?: ?方案)?")
# How the session is run, as opposed to what is built: "let's use a new branch", "Commit after each phase?"
PROCEDURE = pattern(
    r"\b(?:commit\w*|push\w*|rebase|squash|branch\w*|prs?|worktrees?|review\w*|proceed|continue|todos?|plans?|phas\w+"
    r"|steps?|tasks?|(?:sub-?)?agents?|skills?|mcp|discuss\w*|investigat\w+|verify|debug\w*|tdd|e2e|loop)\b"
    r"|流程|[审審]查|[测測][试試]"
)

# Before a choice, these show that the person has not made it: "if traffic grows", "the blog says"
UNREAL = pattern(
    r"\b(?:if|suppose|supposing|imagine|in case|unless|whether|wonder\w*|thinking (?:about|of)|consider\w*|debating"
    r"|tempted|tell(?:s|ing)|told|(?:was|were) going to|not sure|unsure|used to|(?:last|previous|old|other) "
    r"(?:job|company|team|project|employer)"
    r"|they(?:'re| are|'ve| have)?"
    r"|(?:blog|article|post|readme|docs?|comment|tutorial|friend|colleague|coworker|client|someone|he|she) (?:\w+ )?"
    r"(?:says?|said|wrote|suggest\w*|thinks?)"
    r"|might|potentially|maybe|perhaps|probably|possibly|i thought"
    r"|back (?:then|in \d+)|years ago|why|how come|remind me|don't think|doubt|not saying|before)\b"
)
# Anywhere near a choice, these put it off: "we haven't decided"
UNDECIDED = pattern(
    r"\b(?:hypothetical\w*|some ?day|one day|at some point|eventually|down the (?:road|line)|not planning|in theory"
    r"|just (?:curious|thinking|a thought|an idea|wondering|musing)"
    r"|(?:haven'?t|have not|not|nothing(?:'s| is)?) (?:yet |been |really )?decided|undecided"
    r"|(?:need to|let me|i'll) (?:think|sleep on)|(?:decide|revisit|discuss)\b.{0,20}\b(?:later|next \w+|tomorrow)"
    r"|no decision|still (?:deciding|torn|thinking|weighing)|can'?t decide|thinking out loud|what if|on the fence"
    r"|park (?:it|that|this)|just kidding)\b"
)
# Before the label of an option: "don't do b", "what about option 2"
DOUBTED = pattern(rf"{UNREAL.pattern}|{NEGATION.pattern}|\b(?:not|what|how|would|should|explain)\b|n't\b|不")
# Something else held until now: "scratch that"
CHANGE = pattern(
    r"\b(?:chang\w+ (?:of|in) (?:plan|heart|course)|changed? (?:my|our) minds?|new plan|second thoughts?|after all"
    r"|scra(?:p|tch) that"
    r"|no longer|any ?more|from now on|going forward|actually|revers\w+|forget (?:about )?\w+|never ?mind|was a mistake"
    r"|instead(?! of)|back to|change:|from here on|is out|rip(?:ping|ped) out|didn'?t work out)(?!\w)"
)
# "not going to switch"
REFUSED = pattern(r"^(?:not|never) (?:going to |be )?(?:switch|mov|migrat|chang|replac|drop)")
# The end of a clause of choice: ", " or " because "
BREAK = pattern(
    r"[,;] |: | [-–—]+ |—| \(| (?=(?:because|since|so that|so (?:we|it|i)|as (?:it|we|they)|given|due to|cause|cuz|bc"
    r"|but|and then) )"
)
# After something is dropped, the words before its replacement: "and we'll " before "use"
SUCCESSOR = pattern(rf"(?:(?:and|so|we'?ll|we'?re|we|let'?s|just) )*(?=(?:{USE}|(?:{SWITCH}) to) )")
# "because of "
BECAUSE = pattern(r"^(?:because(?: of)?|since|as|cause|cuz|bc|given(?: that)?|due to) ")
# "and commit it"
NOT_A_REASON = pattern(
    r"^(?:and|but|then|please|also|can|could|make|do|go|let'?s|ok|thanks|add|commit|update|maybe|so please)\b"
)
# " instead of Redis"
PASSED_OVER = pattern(
    r",? (?:instead of|rather than|in place of|over(?! to)|and not|not) "
    r"(?:using |on |in |with )?(?P<alternative>[^,;]+?)(?=$|[,;]| for | as | because | since )"
)
# The " for " in "Redis for the cache"
PURPOSE = pattern(r" (?:for |as |to (?=[a-z]+ [a-z])|(?:in|on|across) (?=the |our |all ))")
# "for hosting, " or "Auth: "
LEADING_SUBJECT = pattern(
    r"(?:^|[,:] |\b(?:ok|so|and|plan) )(?:for|as for|regarding|re:?|about|on) (?P<subject>[^,:]{2,50}?)[,:]? *$"
    r"|^(?P<label>[\w /-]{2,30}): *$"
)
# "the " and " for now" around a name
PADDING = pattern(
    r"^(?:(?:the|a|an|our|all|using|just|plain|both|of|everything|over|back) )+"
    r"|(?: (?:then|now|for now|instead|again|too|please|entirely|completely|altogether|after all|any ?more|here"
    r"|though|everywhere|from now on|going forward|for good|over|back|out))+$"
)
# A phrase that names nothing: "that one"
NOTHING = pattern(
    r"^(?:it|this|that|them|these|those|one|now|on|going|ahead|sure|everything|main|master|next .*|.*\bbranch|.*\bprs?"
    r"|(?:this|that|it|these|them|current) .*|)$"
)
# Frames: the shapes of a clause of choice, tried in this order. Their groups fill the slots of a `Statement`.
FRAMES = {
    # "swap X for Y"
    "replace": pattern(rf"(?:{REPLACE}) (?P<old>.+?) (?:out )?(?:with|for|by|to) (?P<new>.+)"),
    # "drop X in favour of Y"
    "trade": pattern(rf"(?:{DROP}) (?P<old>.+?) (?:in favou?r of|and (?:{USE}|(?:{SWITCH}) to)) (?P<new>.+)"),
    # "move the cache from X to Y"
    "switch": pattern(
        rf"(?:{SWITCH})(?: (?P<subject>.+?))??(?: (?:away from|from|off of|off) (?P<old>.+?))?(?: over| back| and)? "
        r"(?:to|onto|into) "
        r"(?P<new>.+?)(?: from (?P<former>.+?))?(?P<purpose> (?:for|as) .+)?$"
    ),
    # "drop X"
    "leave": pattern(rf"(?:{DROP}|no|(?:{SWITCH}) (?:away from|off of|off)) (?P<old>.+)"),
    # "go with X"
    "use": pattern(rf"(?:{USE}) (?P<new>.+)"),
    # "store uploads in X"
    "place": pattern(
        rf"(?P<verb>{PLACE})(?: (?P<subject>.+?))?? (?:in|on|as|to|at|with|via|through|using|under"
        r"|for(?= \d)) (?P<new>.+)"
    ),
    # "stick with X"
    "keep": pattern(rf"(?:{KEEP}) (?P<new>.+)"),
    # "call it X"
    "name": pattern(rf"(?P<verb>{NAME}) (?P<subject>it|this|the .+?) (?P<new>\d.*|\S+(?: instead| though| then)?)$"),
    # "require X"
    "policy": pattern(rf"(?:{POLICY}) (?P<new>.+)"),
    # "uploads are stored on disk", "the page size is 50"
    "be": pattern(
        r"(?P<subject>.{2,50}?) (?:is|are|gets?|will be|will)(?: (?:\w+ed|kept|live) (?:in|on|as|with|by))? (?P<new>.+)"
    ),
}
