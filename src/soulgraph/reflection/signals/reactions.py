"""Signals other than corrections, such as approval, thanks and interrupts, found by phrase lists and actions."""

from collections.abc import Iterator

from soulgraph.core.items import SignalType
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.features import DetectorInput
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.text.phrases import YES, phrases
from soulgraph.text.sentences import word_count
from soulgraph.text.similarity import jaccard

_PRAISE = phrases(r"^\W*(?:ok(?:ay)?\W+)?(?:lgtm|approved|ship it|looks (?:good|great)|perfect|great)")  # "lgtm"
_THANKS = phrases(r"(?<!no )(?<!no, )(?:thanks|thank you|thx|ty|cheers)", r"[谢謝]{2}|感[谢謝]")  # "thanks"
_SUCCESS = phrases(  # "that worked"
    r"(?:it|that|this|everything) (?:works|worked|fixed it|did it)|works now|working now|all green"
    r"|(?:that'?s|it'?s) (?:fixed|working)",
    r"成功了|修好了|可以了|解[决決]了",
)
_CONFUSION = phrases(  # "what do you mean"
    r"i (?:still )?do ?n.?t (?:really )?(?:understand|get|follow)|not sure i (?:understand|follow)|what do you mean"
    r"|i.?m (?:confused|lost)|(?:makes no|does ?n.?t make) sense|^huh",
    r"不懂|不明白|什[么麼]意思",
)
_GIVING_UP = phrases(  # "never mind"
    r"^\W*(?:ok\W+|fine\W+)?(?:whatever|never ?mind|nvm|forget it|i give up|i.?ll (?:just )?do it myself)",
    r"^(?:算了|[随隨]便)",
)
_NEW_TOPIC = phrases(  # "on a different note"
    r"^\W*(?:(?:ok|okay|cool|good|thanks)\W+)?(?:unrelated|anyways?|moving on|switching (?:gears|topics?)"
    r"|(?:on )?(?:a )?(?:different|another|new|separate) (?:topic|note|thing|question|task))",
    r"^(?:另外|[换換][个個][话話][题題])",
)
_DEPTH = phrases(  # "in more detail"
    r"in (?:more )?detail|go deeper|elaborate|deep dive|tl;?dr|short version|in (?:one|a) (?:sentence|line)|eli5",
    r"[详詳][细細]",
)
# "you sound like a robot"
_ROBOTIC = phrases(r"(?:like|as) an? (?:robot|bot|ai|chatbot)|robotic|corporate|stop apologi[sz]ing|hedg\w+")


def reactions(exchange: PromptInContext, is_correction: bool) -> Iterator[SignalType]:
    turn = exchange.turn
    if turn.via == "rejection" or any(
        action.outcome == "rejected" and exchange.start <= action.at <= exchange.episode.at
        for action in exchange.actions
    ):
        yield "rejection"
    elif turn.interrupted:
        yield "interrupt"
    if not turn.reply:
        return
    opening, earlier_size = turn.gist[:200], word_count(turn.earlier[:1000])
    found: dict[SignalType, object] = {
        "approval": not is_correction and (YES.match(opening) or _PRAISE.match(opening)),
        "gratitude": _THANKS.search(opening),
        "success": not is_correction and _SUCCESS.search(opening) and "asks" not in turn.cues,
        "confusion": _CONFUSION.search(opening),
        "rephrasing": 3 < turn.size <= 60 and earlier_size <= 60 and _rephrases(turn),
        "disengagement": _GIVING_UP.search(opening),
        "depth_change": _DEPTH.search(opening) and turn.size <= 40,
        "topic_shift": _NEW_TOPIC.search(opening),
        "identity_drift": _ROBOTIC.search(opening) and turn.size <= 40,
    }
    yield from (name for name, shown in found.items() if shown)


def _rephrases(turn: DetectorInput) -> bool:
    now, before = subjects(turn.prose), subjects(turn.earlier)
    return turn.text != turn.earlier and len(now & before) >= 2 and jaccard(now, before) >= 0.6
