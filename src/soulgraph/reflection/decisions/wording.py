"""The English of choosing: its verbs, the words that commit to them, and the words that take it back."""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


FILLER = (
    r"(?:(?:just|also|now|then|actually|definitely|officially|finally|simply|only|still|all|please|instead|be"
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
CLAUSE = r"(?:^|(?<=[,:;] )|(?<= - )|(?<=— )|(?<=\bso )|(?<=\bok )|(?<=\bjust )|(?<=\bactually )|(?<=\bplease ))"

# From the surest wording to the least sure. Each ends where the choice begins.
DECLARED = pattern(
    rf"(?:\b(?:we|i|team)(?:'ve|'re| have| has| had| all| are| just| finally)* |{CLAUSE}(?:it'?s |that'?s )?)"
    r"(?:(?:decided|agreed)(?:(?: to| that| on| upon| for)? |[:,] ?)(?!with\b|yet\b|what\b|whether\b)|opted to "
    r"|(?=(?:settled on|landed on|opted for|went with|chose(?! what)|chosen|picked(?! up)) ))"
    r"|\b(?:decision|final (?:call|answer|choice)|my call|made (?:the|a|our) (?:call|decision)|settled|made up my mind"
    r"|(?:change (?:of|in)|new) plans?)"
    r"(?: made| time)?(?P<about> (?:on|for|about) [^:,]{2,40})?(?: ?[:—] ?| - |, | is (?:to |that )?)"
    r"|\b(?:the|our) plan is to |\bchanged (?:my|our) minds?(?P<topic> (?:on|about) [^:,]{2,40})[:,] "
)
SEALED = pattern(r"[,.;] (?:that'?s|that is|it'?s|this is) (?:decided|settled|final|the (?:decision|plan))\W*$")
COMMITTED = pattern(
    r"(?:\b(?:we'?re|we are|i'?m|i am|we'?ve|we have)(?: going to| gonna)?|\bwe(?:'ll| will| shall)"
    r"|\bwe(?= (?:no longer|go with))"
    r"|\bi(?:'ll| will)(?= go with| take)|\blet'?s|\blet us"
    rf"|\b(?:from now on|going forward),?(?: we)?) {FILLER}(?={VERB})"
    rf"|\bwe (?P<wont>won'?t|will not|aren'?t|don'?t) (?:be |going to )?(?=us|support|offer)"
    rf"|{CLAUSE}(?:gonna |(?=(?:going|sticking) (?:with|back to) |switching |dropping |ditching |moving |no more "
    r"|back to ))"
)
# "We'll" before any other verb commits too, if a reason follows and the verb is no mere step of the work.
INTENDED = pattern(
    r"\b(?:we(?:'ll| will)|we(?:'?re| are) (?:going to|gonna)|we(?:'?re"
    rf"| are)(?= going (?!to|in|on|thr|over))) {FILLER}"
    r"(?!(?:see|need|have|get|talk|look|check|test|try|fix|deal|come"
    r"|figure|find|know|wait|continue|start|finish|commit"
    r"|push|merge|review|discuss|revisit|worry|want|probably|likely|never|not|do|run|go|pick|work|address|tackle|add"
    r"|clean|update|end|miss|lose|hit|leave|meet|catch)\b)(?=\w)"
)
WISHED = pattern(
    r"(?:\b(?:we|you) (?:should|need to|have to|must|can)|\bi(?:'d| would)? (?:like|want|prefer)(?: us| you)? to"
    r"|\bi'd(?: rather)?"
    rf"|\btime to|\b(?:can|could) (?:we|you)) {FILLER}(?={VERB})|{CLAUSE}(?={VERB} )(?!\w+(?:ing|ed) )"
)
OUT = pattern(r"(?P<old>\S+(?: \S+)?) is out(?=[,:.!]|$)\W*(?P<why>.*)")
OPENING = pattern(
    r"(?:(?:ok|okay|so|actually|from now on|going forward|on second thought|scra(?:p|tch) that"
    r"|(?:i )?changed my mind)\W+)*"
)
PROPOSED = pattern(
    r"\b(?:i(?:'d| would)? (?:propose|suggest|recommend)(?: that)?(?: we| you)?|(?:shall|should|can) (?:i|we)"
    r"|(?:want|like) me to"
    r"|(?:i|we) (?:can|could|would|should)|i'd|(?:how|what) about|my (?:recommendation|suggestion|proposal) is"
    r"(?: to)?) "
    rf"{FILLER}"
)
OWN = pattern(rf"\bi(?:'ll| will|'m going to|'m| am|'ve|)(?: decided to)? {FILLER}(?=(?:{USE}|switch(?:ing|ed)? to)\b)")
IT_IS = pattern(
    rf"{CLAUSE}(?P<choice>[\w.#+-]+(?: [\w.#+-]+){{0,2}}) (?:it is|wins|from (?:now|here) on|going forward)(?= for |, "
    r"| then|[.!]|$)"
)
WILL_BE = pattern(
    r"^(?P<subject>.{2,50}?) (?:(?:is|are|gets?|will be|should be|must be|will|should) (?:now )?"
    r"(?:\w+ed|kept|sent|shown|written|built|done|go|live|use|run|move)"
    r"(?: in| on| as| to| with| by| via| at| under)?|(?:is|are) (?:moving|switching|going) to"
    r"(?! be )|(?:go(?:es)?|lives?|moves?|runs?)(?: out)? (?:in|into|on|to|through|via)|are going to be"
    r"|is now|are now|is going to be|will be|should be|must be|becomes?|stays?|uses?|is|are|=) (?P<new>.+)"
)

# A sentence with one of these before the choice, or anywhere for the second, commits nobody.
UNREAL = pattern(
    r"\b(?:if|suppose|supposing|imagine|in case|unless|whether|wonder\w*|thinking (?:about|of)|consider\w*|debating"
    r"|tempted|tell(?:s|ing)|told|(?:was|were) going to|not sure|unsure|used to|(?:last|previous|old|other) "
    r"(?:job|company|team|project|employer)"
    r"|they(?:'re| are|'ve| have)?"
    r"|(?:blog|article|post|readme|docs?|comment|tutorial|friend|colleague|coworker|client|someone|he|she) (?:\w+ )?"
    r"(?:says?|said|wrote|suggest\w*|thinks?)"
    r"|might|back (?:then|in \d+)|years ago|why|how come|remind me|don't think|doubt|not saying|before)\b"
)
UNDECIDED = pattern(
    r"\b(?:hypothetical\w*|some ?day|one day|at some point|eventually|down the (?:road|line)|not planning|in theory"
    r"|just (?:curious|thinking|a thought|an idea|wondering|musing)"
    r"|(?:haven'?t|have not|not|nothing(?:'s| is)?) (?:yet |been |really )?decided|undecided"
    r"|(?:need to|let me|i'll) (?:think|sleep on)|(?:decide|revisit|discuss)\b.{0,20}\b(?:later|next \w+|tomorrow)"
    r"|no decision|still (?:deciding|torn|thinking|weighing)|can'?t decide|thinking out loud|what if|on the fence"
    r"|park (?:it|that|this)|just kidding)\b"
)
HEDGED = pattern(r"\b(?:maybe|perhaps|probably|possibly)\b")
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
    r"|everywhere|from now on|going forward|for good|over|back|out))+$"
)
NOTHING = pattern(
    r"^(?:it|this|that|them|these|those|one|now|on|going|ahead|sure|everything|main|master|next .*|.*\bbranch|.*\bprs?"
    r"|(?:this|that|it|these) .*|)$"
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
    "name": pattern(rf"(?P<verb>{NAME}) (?P<subject>it|this|the .+?) (?P<new>\d.*|\S+)$"),
    "policy": pattern(rf"(?:{POLICY}) (?P<new>.+)"),
    "back": pattern(r"back to (?P<new>.+)"),
    "be": WILL_BE,
}
