"""The English of choosing: its verbs, the words that commit to them, and the words that take it back."""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


FILLER = (
    r"(?:(?:just|still|also|now|then|actually|definitely|officially|finally|simply|only|all|please|instead|be"
    r"|go ahead and) )*"
)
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
    r"|offer(?:ing)?|going with"
    r"|doing)|sunset(?:ting)?"
    r"|deprecat(?:e|ing)|discontinu(?:e|ing)|ax(?:e|ing)|cutting|dump(?:ing)?|done with|against|leaving"
)
PLACE = (
    r"stor(?:e|ing)|host(?:ing)?|deploy(?:ing)?|put(?:ting)?|cach(?:e|ing)|sav(?:e|ing)|serv(?:e|ing)|send(?:ing)?"
    r"|writ(?:e|ing)|rewrit(?:e|ing)|build(?:ing)?|licens(?:e|ing)|log(?:ging)?|handl(?:e|ing)|manag(?:e|ing)"
    r"|set(?:ting)?|cap(?:ping)?|limit(?:ing)?|pin(?:ning)?|default(?:ing)?|hash(?:ing)?|indent(?:ing)?|format(?:ting)?"
    r"|run(?:ning)?"
    r"|keep(?:ing)?|ship(?:ping)?|do(?:ing)?|releas(?:e|ing)|publish(?:ing)?"
)
NAME = r"call(?:ing)?|nam(?:e|ing)|mak(?:e|ing)"
POLICY = r"support(?:ing)?|requir(?:e|ing)|allow(?:ing)?|target(?:ing)?|enforc(?:e|ing)|offer(?:ing)?|self.host(?:ing)?"
VERB = rf"(?:{USE}|{DROP}|{KEEP}|{SWITCH}|{REPLACE}|{PLACE}|{NAME}|{POLICY})\b"
SHAPE = r"(?:add|introduce|expose|split|put|have|hide|delete)\b"
STEP = r"(?:see|look|check|try|start|run|test|fix|go|get|talk|move on|do (?:it|this|that|so))\b"  # of the work
CLAUSE = r"(?:^|(?<=[,:;] )|(?<= - )|(?<=— )|(?<=\bso )|(?<=\bok )|(?<=\bjust )|(?<=\bactually )|(?<=\bplease ))"

# Each of these ends where the choice begins. "we decided to ", "change of plan for hosting: "
DECLARED = pattern(
    rf"(?:\b(?:we|i|team)(?:'ve|'re| have| has| had| all| are| just| finally)* |{CLAUSE}(?:it'?s |that'?s )?)"
    r"(?:(?:decided|agreed(?= to | on | that ))(?:(?: to| that| on| upon| for)? |[:,] ?)"
    r"(?!with\b|yet\b|what\b|whether\b|against\b)|opted to "
    r"|(?=(?:settled on|landed on|opted for|went with|chose(?! what)|chosen|picked(?! up)) ))"
    r"|\b(?:decision|final (?:call|answer|choice)|made (?:the|a|our) (?:call|decision)|changed (?:my|our) minds?"
    r"|(?:change (?:of|in)|new) plans?)"
    r"(?P<about> (?:on|for|about) [^:,]{2,40})?(?: ?[:—] ?| - |, | is (?:to |that )?)"
)
# The surest first.
LEADS = {
    # "let's ", "we're going to ", or nothing before "going with"
    "committed": pattern(
        r"(?:\b(?:we'?re|we are|we'?ve|we have)(?: going to| gonna)?|\bwe(?:'ll| will| shall)|\blet'?s|\blet us"
        r"|\bwe(?= (?:no longer|go with))|\bi(?:'ll| will|'?m| am)(?= go(?:ing)? with| switching)"
        rf"|\b(?:from now on|going forward),?(?: we)?) {FILLER}(?={VERB})"
        rf"|{CLAUSE}(?=(?:going|sticking) (?:with|back to) |switching |ditching |moving to )"
    ),
    # "I think we should ", "yes, let's ", or "let's " before a verb that shapes the product
    "advised": pattern(
        r"(?:\bi (?:think|guess|feel)(?: like)? (?:(?:\S+ ){1,3}should|it'?s better(?: to)?)"
        r"|\bi(?:'d| would)? suggest we|\bi(?:'d| would) (?:prefer|rather)(?: that| we)?"
        rf"|^(?:yes|yeah|yep|agreed)\W+(?:then )?let'?s|\blet'?s(?= {FILLER}{SHAPE})"
        rf"|^(?:yes|yeah|yep|agreed|no)\W*(?= {FILLER}(?:{SHAPE}|{USE}|{KEEP}|{DROP}) )) {FILLER}(?!{STEP})"
    ),
    # "we should ", "I'd like to "
    "wished": pattern(
        r"\b(?:we (?:should|need to|have to|must)|(?:^|(?<=, )|(?<=\bi guess )|(?<=\bi think ))we can"
        rf"|i(?:'d| would)? (?:like|want|prefer)(?: us)? to|i'd(?: rather)?) {FILLER}(?={VERB})"
    ),
    # nothing, before "switch to"
    "ordered": pattern(rf"{CLAUSE}(?={VERB} )(?!\w+(?:ing|ed) )"),
}
# "option 2", "方案 B"
LABEL = pattern(r"(?:(?:option|approach|path|plan|方案) ?)?[#(]?[a-e1-9]\)?(?: ?方案)?")
# How the session is run, as opposed to what is built: "let's use a new branch", "Commit after each phase?"
PROCEDURE = pattern(
    r"\b(?:commit\w*|push\w*|rebase|squash|branch\w*|prs?|worktrees?|review\w*|proceed|continue|todos?|plans?|phas\w+"
    r"|steps?|tasks?|(?:sub-?)?agents?|skills?|mcp|discuss\w*|investigat\w+|verify|debug\w*|tdd|e2e|loop)\b"
    r"|流程|[审審]查|[测測][试試]"
)

# A sentence with one of these before the choice, or anywhere for the second, commits nobody.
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
UNDECIDED = pattern(
    r"\b(?:hypothetical\w*|some ?day|one day|at some point|eventually|down the (?:road|line)|not planning|in theory"
    r"|just (?:curious|thinking|a thought|an idea|wondering|musing)"
    r"|(?:haven'?t|have not|not|nothing(?:'s| is)?) (?:yet |been |really )?decided|undecided"
    r"|(?:need to|let me|i'll) (?:think|sleep on)|(?:decide|revisit|discuss)\b.{0,20}\b(?:later|next \w+|tomorrow)"
    r"|no decision|still (?:deciding|torn|thinking|weighing)|can'?t decide|thinking out loud|what if|on the fence"
    r"|park (?:it|that|this)|just kidding)\b"
)
# Before the label of an option: "don't do b", "what about option 2"
DOUBTED = pattern(rf"{UNREAL.pattern}|\b(?:not|never|what|how|would|should|explain)\b|n't\b|\bdont\b|不")
CHANGE = pattern(
    r"\b(?:chang\w+ (?:of|in) (?:plan|heart|course)|changed? (?:my|our) minds?|new plan|second thoughts?|after all"
    r"|scra(?:p|tch) that"
    r"|no longer|any ?more|from now on|going forward|actually|revers\w+|forget (?:about )?\w+|never ?mind|was a mistake"
    r"|instead(?! of)|back to|change:|from here on|is out|rip(?:ping|ped) out|didn'?t work out)(?!\w)"
)
REFUSED = pattern(r"^(?:not|never) (?:going to |be )?(?:switch|mov|migrat|chang|replac|drop)")
BREAK = pattern(
    r"[,;] |: | [-–—]+ |—| \(| (?=(?:because|since|so that|so (?:we|it|i)|as (?:it|we|they)|given|due to|cause|cuz|bc"
    r"|but|and then) )"
)
SUCCESSOR = pattern(rf"(?:(?:and|so|we'?ll|we'?re|we|let'?s|just) )*(?=(?:{USE}|(?:{SWITCH}) to) )")
BECAUSE = pattern(r"^(?:because(?: of)?|since|as|cause|cuz|bc|given(?: that)?|due to) ")
NOT_A_REASON = pattern(
    r"^(?:and|but|then|please|also|can|could|make|do|go|let'?s|ok|thanks|add|commit|update|maybe|so please)\b"
)
PASSED_OVER = pattern(
    r",? (?:instead of|rather than|in place of|over(?! to)|and not|not) "
    r"(?:using |on |in |with )?(?P<alternative>[^,;]+?)(?=$|[,;]| for | as | because | since )"
)
PURPOSE = pattern(r" (?:for |as |to (?=[a-z]+ [a-z])|(?:in|on|across) (?=the |our |all ))")
LEADING_SUBJECT = pattern(
    r"(?:^|[,:] |\b(?:ok|so|and|plan) )(?:for|as for|regarding|re:?|about|on) (?P<subject>[^,:]{2,50}?)[,:]? *$"
    r"|^(?P<label>[\w /-]{2,30}): *$"
)
PADDING = pattern(
    r"^(?:(?:the|a|an|our|all|using|just|plain|both|of|everything|over|back) )+"
    r"|(?: (?:then|now|for now|instead|again|too|please|entirely|completely|altogether|after all|any ?more|here"
    r"|though|everywhere|from now on|going forward|for good|over|back|out))+$"
)
NOTHING = pattern(
    r"^(?:it|this|that|them|these|those|one|now|on|going|ahead|sure|everything|main|master|next .*|.*\bbranch|.*\bprs?"
    r"|(?:this|that|it|these|them|current) .*|)$"
)
# The shapes of a clause of choice, tried in this order.
FRAMES = {
    "replace": pattern(rf"(?:{REPLACE}) (?P<old>.+?) (?:out )?(?:with|for|by|to) (?P<new>.+)"),
    "trade": pattern(rf"(?:{DROP}) (?P<old>.+?) (?:in favou?r of|and (?:{USE}|(?:{SWITCH}) to)) (?P<new>.+)"),
    "switch": pattern(
        rf"(?:{SWITCH})(?: (?P<subject>.+?))??(?: (?:away from|from|off of|off) (?P<old>.+?))?(?: over| back| and)? "
        r"(?:to|onto|into) "
        r"(?P<new>.+?)(?: from (?P<former>.+?))?(?P<purpose> (?:for|as) .+)?$"
    ),
    "leave": pattern(rf"(?:{DROP}|no|(?:{SWITCH}) (?:away from|off of|off)) (?P<old>.+)"),
    "use": pattern(rf"(?:{USE}) (?P<new>.+)"),
    "place": pattern(
        rf"(?P<verb>{PLACE})(?: (?P<subject>.+?))?? (?:in|on|as|to|at|with|via|through|using|under"
        r"|for(?= \d)) (?P<new>.+)"
    ),
    "keep": pattern(rf"(?:{KEEP}) (?P<new>.+)"),
    "name": pattern(rf"(?P<verb>{NAME}) (?P<subject>it|this|the .+?) (?P<new>\d.*|\S+(?: instead| though| then)?)$"),
    "policy": pattern(rf"(?:{POLICY}) (?P<new>.+)"),
    # "uploads are stored on disk", "the page size is 50"
    "be": pattern(
        r"(?P<subject>.{2,50}?) (?:is|are|gets?|will be|will)(?: (?:\w+ed|kept|live) (?:in|on|as|with|by))? (?P<new>.+)"
    ),
}
