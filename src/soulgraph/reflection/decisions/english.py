"""Read a choice out of an English sentence: who commits, to what, for what, instead of what, and why."""

import re
from dataclasses import replace

from soulgraph.reflection.decisions.statement import Statement
from soulgraph.reflection.entities import catalogue


def _re(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_FILLER = (
    r"(?:(?:just|also|now|then|actually|definitely|officially|finally|simply|only|still|all|please|instead|be"
    r"|go ahead and) )*"
)
_USE = (
    r"us(?:e|ing)|go(?:ing)? (?:with|for)|went with|adopt(?:ing)?|pick(?:ing|ed)?|choos(?:e|ing)|chosen?"
    r"|standardi[sz](?:e|ing) on|settl(?:e|ing|ed) on|land(?:ed)? on|opt(?:ed|ing)? for|roll(?:ing)? with|locking in"
    r"|lock in|committing to"
)
_KEEP = r"stick(?:ing)? (?:with|to)|stay(?:ing)? (?:with|on)|keep(?:ing)?(?: using)?"
_SWITCH = (
    r"switch(?:ing|ed)?|mov(?:e|ing|ed)|migrat(?:e|ing|ed)|chang(?:e|ing|ed)|go(?:ing)?(?= back)|revert(?:ing)?"
    r"|return(?:ing)?(?= to)|port(?:ing)?|convert(?:ing)?|renam(?:e|ing|ed)|upgrad(?:e|ing)|downgrad(?:e|ing)"
    r"|rais(?:e|ing)|lower(?:ing)?|bump(?:ing)?|increas(?:e|ing)|reduc(?:e|ing)|relicens(?:e|ing)|roll(?:ing)?(?= back)"
    r"|transition(?:ing)?|shift(?:ing)?|cut(?:ting)?(?= over)"
)
_REPLACE = r"replac(?:e|ing|ed)|swap(?:ping|ped)?(?: out)?"
_DROP = (
    r"drop(?:ping)?|ditch(?:ing)?|remov(?:e|ing)|scrap(?:ping)?|kill(?:ing)?(?: off)?|abandon(?:ing)?|retir(?:e|ing)"
    r"|get(?:ting)? rid of|rip(?:ping)? out|giv(?:e|ing) up(?: on)?|stop(?:ping)? (?:using|supporting|offering)"
    r"|(?:not|no longer|never) (?:be )?(?:us(?:e|ing)|support(?:ing)?|offer(?:ing)?|going with|doing)|sunset(?:ting)?"
    r"|deprecat(?:e|ing)|discontinu(?:e|ing)|ax(?:e|ing)|cutting|dump(?:ing)?|done with|against|leaving"
)
_PLACE = (
    r"stor(?:e|ing)|host(?:ing)?|deploy(?:ing)?|put(?:ting)?|cach(?:e|ing)|sav(?:e|ing)|serv(?:e|ing)|send(?:ing)?"
    r"|writ(?:e|ing)|rewrit(?:e|ing)|build(?:ing)?|licens(?:e|ing)|log(?:ging)?|handl(?:e|ing)|manag(?:e|ing)"
    r"|set(?:ting)?"
    r"|cap(?:ping)?|limit(?:ing)?|pin(?:ning)?|default(?:ing)?|hash(?:ing)?|indent(?:ing)?|format(?:ting)?|run(?:ning)?"
    r"|keep(?:ing)?|ship(?:ping)?|do(?:ing)?|releas(?:e|ing)|publish(?:ing)?"
)
_NAME = r"call(?:ing)?|nam(?:e|ing)|mak(?:e|ing)"
_POLICY = (
    r"support(?:ing)?|requir(?:e|ing)|allow(?:ing)?|target(?:ing)?|enforc(?:e|ing)|offer(?:ing)?|self.host(?:ing)?"
)
_VERB = rf"(?:{_USE}|{_DROP}|{_KEEP}|{_SWITCH}|{_REPLACE}|{_PLACE}|{_NAME}|{_POLICY})\b"
_CLAUSE = r"(?:^|(?<=[,:;] )|(?<= - )|(?<=— )|(?<=\bso )|(?<=\bok )|(?<=\bjust )|(?<=\bactually )|(?<=\bplease ))"

# From the surest wording to the least sure. Each ends where the choice begins.
_DECLARED = _re(
    rf"(?:\b(?:we|i|team)(?:'ve|'re| have| has| had| all| are| just| finally)* |{_CLAUSE}(?:it'?s |that'?s )?)"
    r"(?:(?:decided|agreed)(?:(?: to| that| on| upon| for)? |[:,] ?)(?!with\b|yet\b|what\b|whether\b)|opted to "
    r"|(?=(?:settled on|landed on|opted for|went with|chose(?! what)|chosen|picked(?! up)) ))"
    r"|\b(?:decision|final (?:call|answer|choice)|my call|settled|made up my mind|(?:change (?:of|in)|new) plans?)"
    r"(?: made| time)?(?P<about> (?:on|for|about) [^:,]{2,40})?(?: ?[:—] ?| - |, | is (?:to |that )?)"
)
_COMMITTED = _re(
    r"(?:\b(?:we'?re|we are|i'?m|i am|we'?ve|we have)(?: going to| gonna)?|\bwe(?:'ll| will| shall)"
    r"|\bwe(?= (?:no longer|go with))"
    r"|\bi(?:'ll| will)(?= go with| take)|\blet'?s|\blet us"
    rf"|\b(?:from now on|going forward),?(?: we)?) {_FILLER}(?={_VERB})"
    rf"|\bwe (?P<wont>won'?t|will not|aren'?t|don'?t) (?:be |going to )?(?=us|support|offer)"
    rf"|{_CLAUSE}(?:gonna |(?=(?:going|sticking) (?:with|back to) |switching |dropping |ditching |moving ))"
)
_WISHED = _re(
    r"(?:\b(?:we|you) (?:should|need to|have to|must|can)|\bi(?:'d| would)? (?:like|want|prefer)(?: us| you)? to"
    r"|\bi'd(?: rather)?"
    rf"|\btime to|\b(?:can|could) (?:we|you)) {_FILLER}(?={_VERB})|{_CLAUSE}(?={_VERB} )(?!\w+(?:ing|ed) )"
)
_PROPOSED = _re(
    r"\b(?:i(?:'d| would)? (?:propose|suggest|recommend)(?: that)?(?: we| you)?|(?:shall|should|can) (?:i|we)"
    r"|(?:want|like) me to"
    r"|(?:i|we) (?:can|could|would|should)|i'd|(?:how|what) about|my (?:recommendation|suggestion|proposal) is"
    r"(?: to)?) "
    rf"{_FILLER}"
)
_OWN = _re(rf"\bi(?:'ll| will|'m going to|'m| am|'ve|)(?: decided to)? {_FILLER}(?=(?:{_USE}|switch(?:ing|ed)? to)\b)")
_IT_IS = _re(rf"{_CLAUSE}(?P<choice>[\w.#+-]+(?: [\w.#+-]+){{0,2}}) (?:it is|wins)(?= for |, | then|[.!]|$)")
_WILL_BE = _re(
    r"^(?P<subject>.{2,50}?) (?:(?:is|are|gets?|will be|should be|must be|will|should) (?:now )?"
    r"(?:\w+ed|kept|sent|go|live|use|run|move)"
    r"(?: in| on| as| to| with| by| via| at| under)?|(?:is|are) (?:moving|switching|going) to"
    r"|(?:go(?:es)?|lives?|moves?|runs?) (?:in|into|on|to)"
    r"|is now|are now|is going to be|will be|should be|must be|becomes?|stays?|uses?|is|are|=) (?P<choice>.+)"
)

# A sentence with one of these before the choice, or anywhere for the second, commits nobody.
_UNREAL = _re(
    r"\b(?:if|suppose|supposing|imagine|in case|unless|whether|wonder\w*|thinking (?:about|of)|consider\w*|debating"
    r"|tempted"
    r"|not sure|unsure|used to|(?:last|previous|old|other) (?:job|company|team|project|employer)"
    r"|they(?:'re| are|'ve| have)?"
    r"|(?:blog|article|post|readme|docs?|comment|tutorial|friend|colleague|someone|he|she) (?:\w+ )?"
    r"(?:says?|said|wrote|suggest\w*|thinks?)"
    r"|might|back (?:then|in \d+)|years ago|why|how come|remind me|don't think|doubt|not saying|before)\b"
)
UNDECIDED = _re(
    r"\b(?:hypothetical\w*|some ?day|one day|at some point|eventually|down the (?:road|line)|not planning|in theory"
    r"|just (?:curious|thinking|a thought|an idea|wondering|musing)"
    r"|(?:haven'?t|have not|not|nothing(?:'s| is)?) (?:yet |been |really )?decided|undecided"
    r"|(?:need to|let me|i'll) (?:think|sleep on)|(?:decide|revisit|discuss)\b.{0,20}\b(?:later|next \w+|tomorrow)"
    r"|no decision|still (?:deciding|torn|thinking|weighing)|can'?t decide|thinking out loud|what if|on the fence"
    r"|park (?:it|that|this)|just kidding)\b"
)
_HEDGED = _re(r"\b(?:maybe|perhaps|probably|possibly)\b")
CHANGE = _re(
    r"\b(?:chang\w+ (?:of|in) (?:plan|heart|course)|changed? (?:my|our) minds?|new plan|second thoughts?|after all"
    r"|scra(?:p|tch) that"
    r"|no longer|any ?more|from now on|going forward|actually|revers\w+|forget (?:about )?\w+|never ?mind|was a mistake"
    r"|instead(?! of)|back to)\b"
)
_REFUSED = _re(r"^(?:not|never) (?:going to |be )?(?:switch|mov|migrat|chang|replac|drop)")
_BREAK = _re(
    r"[,;] |: | [-–—]+ |—| \(| (?=(?:because|since|so that|so (?:we|it|i)|as (?:it|we|they)|given|due to|cause|cuz|bc"
    r"|but|and then) )"
)
_SUCCESSOR = _re(rf"(?:(?:and|so|we'?ll|we'?re|we|let'?s|just) )*(?=(?:{_USE}|(?:{_SWITCH}) to) )")
_BECAUSE = _re(r"^(?:because(?: of)?|since|as|cause|cuz|bc|given(?: that)?|due to) ")
_NOT_A_REASON = _re(
    r"^(?:and|but|then|please|also|can|could|make|do|go|let'?s|ok|thanks|add|commit|update|maybe|so please)\b"
)
_PASSED_OVER = _re(
    r",? (?:instead of|rather than|in place of|over(?! to)|and not|not) "
    r"(?:using |on |in |with )?(?P<alternative>[^,;]+?)(?=$|[,;]| for | as | because | since )"
)
_PURPOSE = _re(r" (?:for |as |to (?=[a-z]+ [a-z])|(?:in|on|across) (?=the |our |all ))")
_LEADING_SUBJECT = _re(
    r"(?:^|[,:] |\b(?:ok|so|and|plan) )(?:for|as for|regarding|re:?|about|on) (?P<subject>[^,:]{2,50}?)[,:]? *$"
    r"|^(?P<label>[\w /-]{2,30}): *$"
)
_PADDING = _re(
    r"^(?:(?:the|a|an|our|all|using|just|plain|both|of|everything|over|back) )+"
    r"|(?: (?:then|now|for now|instead|again|too|please|entirely|completely|altogether|after all|any ?more|here"
    r"|everywhere|from now on|going forward|for good|over|back|out))+$"
)
_NOTHING = _re(
    r"^(?:it|this|that|them|these|those|one|now|on|going|ahead|sure|everything|main|master|next .*|.*\bbranch|.*\bprs?"
    r"|(?:this|that|it|these) .*|)$"
)


def _slot(text: str | None) -> str:
    slot = _PADDING.sub("", (text or "").strip(" .!?\"'`")).strip(" \"'`")
    return "" if _NOTHING.match(slot) else slot


def _with_purpose(text: str) -> tuple[str, str]:
    """Split "Redis for the cache"."""
    thing, *purpose = _PURPOSE.split(text, maxsplit=1)
    return _slot(thing), _slot("".join(purpose))


def _is_tool(phrase: str) -> bool:
    return bool(catalogue.tools(phrase, expected=True)) and not catalogue.topics(phrase)[0]


_FRAMES = {
    "replace": _re(rf"(?:{_REPLACE}) (?P<old>.+?) (?:with|for|by|to) (?P<new>.+)"),
    "trade": _re(rf"(?:{_DROP}) (?P<old>.+?) (?:in favou?r of|and (?:{_USE}|(?:{_SWITCH}) to)) (?P<new>.+)"),
    "switch": _re(
        rf"(?:{_SWITCH})(?: (?P<subject>.+?))??(?: (?:away from|from|off of|off) (?P<old>.+?))?(?: over| back| and)? "
        r"(?:to|onto|into) "
        r"(?P<new>.+?)(?: from (?P<former>.+?))?(?P<purpose> (?:for|as) .+)?$"
    ),
    "leave": _re(rf"(?:{_DROP}|(?:{_SWITCH}) (?:away from|off of|off)) (?P<old>.+)"),
    "use": _re(rf"(?:{_USE}) (?P<new>.+)"),
    "place": _re(
        rf"(?P<verb>{_PLACE})(?: (?P<subject>.+?))?? (?:in|on|as|to|at|with|via|through|using|under) (?P<new>.+)"
    ),
    "keep": _re(rf"(?:{_KEEP}) (?P<new>.+)"),
    "name": _re(rf"(?P<verb>{_NAME}) (?P<subject>it|this|the .+?) (?P<new>\d.*|\S+)$"),
    "policy": _re(rf"(?:{_POLICY}) (?P<new>.+)"),
    "be": _WILL_BE,
}


def _frame(claim: str, text: str) -> tuple[str, Statement]:
    """Which kind of clause this is, and what fills its slots."""
    kind, parts = next(((k, m.groupdict()) for k, frame in _FRAMES.items() if (m := frame.match(claim))), ("", {}))
    choice, purpose = _with_purpose(
        (parts.get("new") or parts.get("choice") or "") + (parts.get("purpose") or "") if kind else claim
    )
    old, old_purpose = _with_purpose(parts.get("old") or parts.get("former") or "")
    subject = _slot(parts.get("subject"))
    if not kind and (done := re.match(r"(?i)do(?:ing)? (.+)", choice)):
        choice = "" if done[1].lower().startswith("the ") else _slot(done[1])  # "the rest" is work, not a choice
    renames = claim.lower().startswith("renam")
    if renames and re.match(r"(?i)the |our ", parts.get("subject") or ""):
        subject = f"{subject} name"
    elif kind == "switch" and not old and (renames or _is_tool(subject)):
        old, subject = subject, ""
    if kind == "be" and _is_tool(subject) and " is the " in claim and not _is_tool(choice):  # "Ruff is the formatter"
        choice, subject = subject, choice
    if kind == "leave" and catalogue.tools(old_purpose, expected=True):  # "ditch Jest for Vitest"
        kind, choice, old_purpose = "trade", *_with_purpose(claim.split(" for ", 1)[-1])
    subject = " ".join(filter(None, (subject, purpose or old_purpose)))
    if kind == "place" and catalogue.topics(parts["verb"])[0] and not catalogue.topics(subject)[0]:
        subject = f"{parts['verb']} {subject}".strip()
    if kind == "name" and not parts["verb"].lower().startswith("mak"):
        subject = f"{subject} name".strip()
    return kind, Statement(
        text=text,
        choice=choice,
        subject=subject,
        alternative=old,
        stance="drop" if kind == "leave" else "keep" if kind == "keep" else "adopt",
        change=kind in ("replace", "trade", "switch", "leave"),
    )


def _read(sentence: str, start: int) -> tuple[str, Statement]:
    """The statement whose verb, or whose choice, begins at `start`."""
    before, rest, passed_over = sentence[:start], sentence[start:].rstrip(".!? "), ""
    if (other := _PASSED_OVER.search(rest)) and not _BREAK.search(rest[: other.start()]):
        # After a comma, "not" may as well open the reason: "…, not worth the upkeep".
        is_name = " " not in other["alternative"] or catalogue.tools(other["alternative"], expected=True)
        if is_name or not other[0].startswith(", not"):
            passed_over, rest = _slot(other["alternative"]), rest[: other.start()] + rest[other.end() :]
    claim, *after = _BREAK.split(rest, maxsplit=1)
    kind, found = _frame(claim, sentence)
    reason = "".join(after).strip(" )")
    if (
        kind == "leave" and (successor := _SUCCESSOR.match(reason)) and reason in sentence
    ):  # "no more Jest, we'll use Vitest"
        _, taken = _read(sentence, sentence.rfind(reason[successor.end() :]))
        if taken.choice:
            subject = taken.subject or found.subject
            return "trade", replace(taken, change=True, alternative=found.alternative, subject=subject)
    if _NOT_A_REASON.match(reason) or len(reason.split()) < 2:
        reason = (re.split(r"\b(?:because|since) ", reason, maxsplit=1)[1:] or [""])[0]
    if not reason and (cause := re.match(r"(?i)(?:since |because )?(.{12,}?),? so \W*(?:\w+\W+){0,3}$", before)):
        reason = cause[1]
    return kind, replace(
        found,
        alternative=found.alternative or passed_over,
        reason=_BECAUSE.sub("", reason),
        change=found.change or bool(CHANGE.search(before + claim)),
    )


def _leading_subject(text: str) -> str:
    match = _LEADING_SUBJECT.search(text)
    if not match or match["label"] and not catalogue.topics(match["label"])[0]:
        return ""
    return _slot(match["subject"] or match["label"])


def _names_tool(found: Statement) -> bool:
    return bool(catalogue.tools(found.choice, expected=True) or catalogue.tools(found.alternative, expected=True))


def read(sentence: str) -> Statement | None:
    """The choice that a person's sentence states or asks for, if any."""
    declared = _DECLARED.search(sentence)
    position = declared.end() if declared else 0
    lead = _COMMITTED.search(sentence, position)
    if declared and lead and _BREAK.search(sentence[position : lead.start()]) and not CHANGE.search(declared[0]):
        lead = None  # that is in the reason
    sure = bool(declared or lead)
    lead = lead or declared or _WISHED.search(sentence)
    if not lead:
        return _read_verbless(sentence)
    if _UNREAL.search(sentence[: lead.start()]) or sentence[: lead.start()].count('"') % 2:
        return None
    kind, found = _read(sentence, lead.end())
    if lead.groupdict().get("wont"):
        found = replace(found, stance="drop", alternative=found.choice, choice="", change=True)
    if _REFUSED.match(sentence[lead.end() :]):
        found = replace(found, stance="keep", change=False)
    about = (declared["about"] or "").split(maxsplit=1)[1:] if declared else []
    subject = found.subject or _slot("".join(about)) or _leading_subject(sentence[: lead.start()])
    found = replace(found, subject=subject)
    if not (found.choice or found.alternative):
        return None
    weighed = bool(found.choice and found.alternative)
    if declared:
        firm = True
    elif sure:  # "let's remove this line" is a task, and "let's drop IE support, nobody uses it" a decision
        plain_choice = kind in ("use", "keep", "name", "policy", "switch", "replace", "trade")
        we = not lead[0].lower().startswith("let")
        firm = (
            plain_choice
            or _names_tool(found)
            or weighed
            or bool(kind and (found.reason or we or found.change and subject))
        )
        if re.match(r"(?i)i(?:'?m| am) (?!going|gonna)", lead[0]):  # may only say what they are busy with
            firm = not sentence[lead.end() :].lower().startswith(("using", "setting", "running", "doing")) and firm
    else:
        firm = _names_tool(found) and (
            kind in ("use", "keep", "switch", "replace", "trade", "leave") or kind == "place" and bool(found.reason)
        )
        firm = (
            firm
            or kind == "use"
            and (
                weighed
                or bool(catalogue.topics(subject)[0] or subject and " because " in sentence)
                or "go with" in sentence.lower()
            )
        )
        firm = firm or bool(kind and subject and CHANGE.search(sentence[: lead.end()]))
    return replace(found, firm=firm and not _HEDGED.search(sentence[: lead.end()]))


def _read_verbless(sentence: str) -> Statement | None:
    """ "Postgres it is", and "the cache will be Redis"."""
    if (match := _IT_IS.search(sentence)) and not _UNREAL.search(sentence[: match.end()]):
        choice = re.sub(r"(?i)^(?:(?:ok|okay|so|fine|alright|then) )+", "", match["choice"])
        _, found = _read(f"use {choice}{sentence[match.end() :]}", 0)
        if found.choice and not re.search(r"(?i)\b(?:what|how|where|as|think|here|there|but|and|yes|sure)\b", choice):
            subject = found.subject or _leading_subject(sentence[: match.start()])
            return replace(found, text=sentence, subject=subject, change=bool(CHANGE.search(sentence)), firm=True)
    opening = re.match(
        r"(?i)(?:(?:ok|okay|so|actually|from now on|going forward|on second thought|scra(?:p|tch) that"
        r"|(?:i )?changed my mind)\W+)*",
        sentence,
    )
    start = opening.end() if opening else 0
    kind, found = _read(sentence, start)
    claim = _BREAK.split(sentence[start:], maxsplit=1)[0]
    if kind != "be" or not found.choice or _UNREAL.search(claim) or _HEDGED.search(claim):
        return None
    future = re.search(r"(?i)\b(?:will|going to be|moving to|switching to)\b", claim)
    announced = re.search(r"(?i)from now on|going forward|changed my mind|second thought|scra(?:p|tch) that", sentence)
    future = future if not re.match(r"(?i)(?:\w+ )?(?:we|i|you|it|that|this|there) ", claim) else None
    if announced or future and (_names_tool(found) or found.reason) or " should " in claim:
        moving = bool(re.search(r"(?i)\b(?:mov|switch)", claim))
        return replace(found, firm=bool(announced or future), change=found.change or moving)
    return None


def read_proposal(sentence: str) -> Statement | None:
    """The choice that an agent's sentence puts forward."""
    if not (lead := _PROPOSED.search(sentence)):
        return None
    kind, found = _read(sentence, lead.end())
    found = replace(found, subject=found.subject or _leading_subject(sentence[: lead.start()]))
    weighed = bool(found.choice and found.alternative)
    advised = bool(re.search(r"(?i)propos|suggest|recommend", lead[0]))
    firm = (
        (_names_tool(found) and (advised or bool(kind)))
        or (bool(kind) and weighed)
        or (advised and kind not in ("", "be"))
    )
    return replace(found, firm=firm)


def read_own(sentence: str) -> Statement | None:
    """A choice that an agent says it has made, between named rivals or for a stated reason."""
    if not (lead := _OWN.search(sentence)) or _UNREAL.search(sentence[: lead.start()]):
        return None
    _, found = _read(sentence, lead.end())
    explained = bool(found.reason and re.search(r"(?i)\b(?:because|since)\b", sentence))
    weighed = bool(found.alternative) + explained + bool(catalogue.tools(found.choice))
    return replace(found, firm=True) if found.choice and weighed >= 2 else None


def read_phrase(phrase: str) -> Statement:
    """The slots of a text that is known to be a decision, such as an option or the title of a record."""
    return read(phrase) or _read(phrase, 0)[1]


def is_unreal(sentence: str) -> bool:
    """Whether a sentence opens as a supposition, or as the story of someone else or of another time."""
    return bool(_UNREAL.search(" ".join(sentence.split()[:6]))) and not ((found := read(sentence)) and found.firm)
