"""Patterns for English statements of a choice: their verbs, what commits to them, and what takes that back."""

from soulgraph.text.phrases import NEGATION, YES_WORD, pattern

# Verbs, by what they do to the thing that follows.
_USE = (
    r"us(?:e|ing)|go(?:ing)? (?:with|for)|went with|adopt(?:ing)?|pick(?:ing|ed)?|choos(?:e|ing)|chosen?"
    r"|standardi[sz](?:e|ing) on|settl(?:e|ing|ed) on"
)
_KEEP = r"stick(?:ing)? (?:with|to)|stay(?:ing)? (?:with|on)|keep(?:ing)?(?: using)?"
_SWITCH = (
    r"switch(?:ing|ed)?|mov(?:e|ing|ed)|migrat(?:e|ing|ed)|chang(?:e|ing|ed)|go(?:ing)?(?= back)|revert(?:ing)?"
    r"|convert(?:ing)?|renam(?:e|ing|ed)|upgrad(?:e|ing)|rais(?:e|ing)|lower(?:ing)?|relicens(?:e|ing)"
)
_REPLACE = r"replac(?:e|ing|ed)|swap(?:ping|ped)?(?: out)?"
_DROP = (
    r"drop(?:ping)?|ditch(?:ing)?|remov(?:e|ing)|scrap(?:ping)?|kill(?:ing)?|abandon(?:ing)?|get(?:ting)? rid of"
    r"|rip(?:ping)? out|giv(?:e|ing) up(?: on)?|stop(?:ping)? (?:using|supporting)|no more|forget(?: about)?|leaving"
    r"|(?:not|no longer|never) (?:be |going to |gonna )?(?:us(?:e|ing)|support(?:ing)?|going with|doing)"
)
_PLACE = (
    r"stor(?:e|ing)|host(?:ing)?|deploy(?:ing)?|put(?:ting)?|(?:re)?writ(?:e|ing)|build(?:ing)?|licens(?:e|ing)"
    r"|set(?:ting)?|default(?:ing)?|run(?:ning)?|keep(?:ing)?|do(?:ing)?"
)
_NAME = r"call(?:ing)?|nam(?:e|ing)|mak(?:e|ing)"
_VERB = rf"(?:{_USE}|{_DROP}|{_KEEP}|{_SWITCH}|{_REPLACE}|{_PLACE}|{_NAME})\b"
_SHAPE = r"(?:add|introduce|expose|split|put|have|hide|delete)\b"  # shapes the product
_STEP = r"(?:see|look|check|try|start|run|test|fix|go|get|talk|move on|do (?:it|this|that|so))\b"  # a step of the work
_ADVERBS = r"(?:(?:just|still|also|now|then|actually|definitely|finally|simply|only|all|please|instead|be) )*"
_CLAUSE_START = r"(?:^|(?<=[,:;] )|(?<=[-—] )|(?<=\bso )|(?<=\bok )|(?<=\bjust )|(?<=\bactually )|(?<=\bplease ))"

# `DECLARED` and each of the `LEADS`, the surest first, end where the clause of choice begins.
DECLARED = pattern(  # "we decided to ", "change of plan for hosting: "
    rf"(?:\b(?:we|i|team)(?:'ve|'re| have| has| had| all| are| just| finally)* |{_CLAUSE_START}(?:it'?s |that'?s )?)"
    r"(?:(?:decided|agreed(?= to | on | that ))(?:(?: to| that| on| upon| for)? |[:,] ?)"
    r"(?!with\b|yet\b|what\b|whether\b|against\b)|(?=(?:settled on|went with|chose(?! what)|chosen|picked(?! up)) ))"
    r"|\b(?:decision|made (?:the|a|our) (?:call|decision)|changed (?:my|our) minds?|(?:change (?:of|in)|new) plans?)"
    r"(?P<about> (?:on|for|about) [^:,]{2,40})?(?: ?[:—] ?| - |, | is (?:to |that )?)"
)
LEADS = {
    "committed": pattern(  # "let's ", "we're going to ", or nothing before "going with"
        r"(?:\b(?:we'?re|we are|we'?ve|we have)(?: going to| gonna)?|\bwe(?:'ll| will| shall)|\blet'?s|\blet us"
        r"|\bwe(?= (?:no longer|go with))|\bi(?:'ll| will|'?m| am)(?= go(?:ing)? with| switching)"
        rf"|\b(?:from now on|going forward),?(?: we)?) {_ADVERBS}(?={_VERB})"
        rf"|{_CLAUSE_START}(?=(?:going|sticking) (?:with|back to) |switching |ditching |moving to )"
    ),
    "advised": pattern(  # "I think we should ", "yes, let's ", or "let's " before "add"
        r"(?:\bi (?:think|guess|feel)(?: like)? (?:(?:\S+ ){1,3}should|it'?s better(?: to)?)"
        r"|\bi(?:'d| would)? suggest we|\bi(?:'d| would) (?:prefer|rather)(?: that| we)?"
        rf"|^{YES_WORD}\W+(?:then )?let'?s|\blet'?s(?= {_ADVERBS}{_SHAPE})"
        rf"|^(?:{YES_WORD}|no)\W*(?= {_ADVERBS}(?:{_SHAPE}|{_USE}|{_KEEP}|{_DROP}) )) {_ADVERBS}(?!{_STEP})"
    ),
    "wished": pattern(  # "we should ", "I'd like to "
        r"\b(?:we (?:should|need to|have to|must)|(?:^|(?<=, )|(?<=\bi guess )|(?<=\bi think ))we can"
        rf"|i(?:'d| would)? (?:like|want|prefer)(?: us)? to|i'd(?: rather)?) {_ADVERBS}(?={_VERB})"
    ),
    "ordered": pattern(rf"{_CLAUSE_START}(?={_VERB} )(?!\w+(?:ing|ed) )"),  # nothing, before "switch to"
}
# The shapes of a clause of choice, tried in this order.
FRAMES = {
    "replace": pattern(rf"(?:{_REPLACE}) (?P<old>.+?) (?:out )?(?:with|for|by|to) (?P<new>.+)"),  # "swap X for Y"
    "switch": pattern(  # "move the cache from X to Y"
        rf"(?:{_SWITCH})(?: (?P<subject>.+?))??(?: (?:away from|from|off of|off) (?P<old>.+?))?(?: over| back| and)? "
        r"(?:to|onto|into) (?P<new>.+?)(?: from (?P<former>.+?))?(?P<purpose> (?:for|as) .+)?$"
    ),
    "leave": pattern(rf"(?:{_DROP}|no|(?:{_SWITCH}) (?:away from|off of|off)) (?P<old>.+)"),  # "drop X"
    "use": pattern(rf"(?:{_USE}) (?P<new>.+)"),  # "go with X"
    "place": pattern(  # "store uploads in X"
        rf"(?:{_PLACE})(?: (?P<subject>.+?))?? (?:in|on|as|to|at|with|via|using|under|for(?= \d)) (?P<new>.+)"
    ),
    "keep": pattern(rf"(?:{_KEEP}) (?P<new>.+)"),  # "stick with X"
    "name": pattern(
        rf"(?:{_NAME}) (?P<subject>it|this|the .+?) (?P<new>\d.*|\S+(?: instead| though)?)$"
    ),  # "call it X"
    "be": pattern(  # "uploads are stored on X"
        r"(?P<subject>.{2,50}?) (?:is|are|gets?|will be|will)(?: (?:\w+ed|kept|live) (?:in|on|as|with|by))? (?P<new>.+)"
    ),
}

# The parts of such a clause.
BREAK = pattern(  # its end: ", " or " because "
    r"[,;] |: | [-–—]+ |—| \(| (?=(?:because|since|so that|so (?:we|it|i)|as (?:it|we|they)|given|due to|but) )"
    rf"| (?=in favou?r of |and (?:then|{_USE}|(?:{_SWITCH}) to) )"
)
SUCCESSOR = pattern(  # after something is dropped: "and we'll " before "use"
    rf"in favou?r of |(?:(?:and|so|we'?ll|we'?re|we|let'?s|just) )*(?=(?:{_USE}|(?:{_SWITCH}) to) )"
)
BECAUSE = pattern(r"^(?:because(?: of)?|since|as|given(?: that)?|due to) ")  # "because "
# "and commit it"
NOT_A_REASON = pattern(r"(?:and|but|then|please|also|can|could|make|do|go|let'?s|ok|thanks|add|commit|update|maybe)\b")
PASSED_OVER = pattern(  # " instead of Redis"
    r",? (?:instead of|rather than|in place of|over(?! to)|and not|not) "
    r"(?:using |on |in |with )?(?P<alternative>[^,;]+?)(?=$|[,;]| for | as | because | since )"
)
PURPOSE = pattern(r" (?:for |as |to (?=[a-z]+ [a-z])|(?:in|on|across) (?=the |our |all ))")  # " for " the cache
LEADING_SUBJECT = pattern(r"(?:^|[,:] |\b(?:ok|so|and) )for (?P<subject>[^,:]{2,50}?)[,:]? *$")  # "for hosting, "
PADDING = pattern(  # "the " and " for now" around a name
    r"^(?:(?:the|a|an|our|all|using|just|plain|both|of|everything|over|back) )+"
    r"|(?: (?:then|now|for now|instead|again|too|please|entirely|completely|altogether|after all|any ?more|here"
    r"|though|everywhere|from now on|going forward|for good|over|back|out))+$"
)
NOTHING = pattern(  # no name at all: "that one"
    r"^(?:it|this|that|them|these|those|one|now|on|going|ahead|sure|everything|main|master|next .*|.*\bbranch|.*\bprs?"
    r"|(?:this|that|it|these|them|current) .*|)$"
)
LABEL = pattern(r"(?:(?:option|approach|path|plan|方案) ?)?[#(]?[a-e1-9]\)?(?: ?方案)?")  # "option 2"

# How the session is run, as opposed to what is built: "let's use a new branch"
PROCEDURE = pattern(
    r"\b(?:commit\w*|push\w*|rebase|squash|branch\w*|prs?|worktrees?|review\w*|proceed|continue|todos?|plans?|phas\w+"
    r"|steps?|tasks?|(?:sub-?)?agents?|skills?|mcp|discuss\w*|investigat\w+|verify|debug\w*|tdd|e2e|loop)\b"
    r"|流程|[审審]查|[测測][试試]"
)
UNREAL = pattern(  # before a choice that nobody has made here: "if traffic grows"
    r"\b(?:if|suppose|supposing|imagine|in case|unless|whether|wonder\w*|thinking (?:about|of)|consider\w*|debating"
    r"|tempted|tell(?:s|ing)|told|says?|said|wrote|suggest(?:s|ed)|thinks|they|(?:was|were) going to|not sure|unsure"
    r"|used to|(?:last|previous|old|other) (?:job|company|team|project|employer)|back (?:then|in \d+)|years ago|before"
    r"|might|potentially|maybe|perhaps|probably|possibly|i thought|why|how come|remind me|don't think|doubt)\b"
)
UNDECIDED = pattern(  # anywhere near a choice that is put off: "we haven't decided"
    r"\b(?:hypothetical\w*|some ?day|one day|at some point|eventually|down the (?:road|line)|not planning|in theory"
    r"|just (?:curious|thinking|a thought|an idea|wondering|kidding)|what if|undecided|no decision"
    r"|(?:haven'?t|have not|not|nothing(?:'s| is)?) (?:yet |been |really )?decided|can'?t decide"
    r"|(?:need to|let me|i'll) (?:think|sleep on)|(?:decide|revisit|discuss)\b.{0,20}\b(?:later|next \w+|tomorrow))\b"
)
# Before the label of an option that is not picked: "don't do b"
DOUBTED = pattern(rf"{UNREAL.pattern}|{NEGATION.pattern}|\b(?:what|how|would|should|explain)\b|n't\b|不")
CHANGE = pattern(  # something else held until now: "scratch that"
    r"\b(?:chang\w+ (?:of|in) (?:plan|heart|course)|changed? (?:my|our) minds?|new plan|second thoughts?|after all"
    r"|scra(?:p|tch) that|no longer|any ?more|from now on|going forward|actually|forget (?:about )?\w+|never ?mind"
    r"|instead(?! of)|back to|rip(?:ping|ped) out)\b"
)
