"""The plainer signals of a turn, told by its wording and by what happened."""

from collections.abc import Iterator

from soulgraph.reflection.signals.cues import phrases
from soulgraph.reflection.signals.exchanges import PromptInContext
from soulgraph.reflection.signals.features import DetectorInput
from soulgraph.reflection.signals.signal import SignalType
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.text.sentences import word_count
from soulgraph.text.similarity import jaccard

_APPROVAL = phrases(
    r"^\W*(?:(?:ok|okay|yes|yeah)\W+)*(?:yes|yeah|yep|yup|sure|lgtm|approved|agreed|go ahead|go for it|do it|do that|"
    r"ship it|"
    r"proceed|sounds good|looks (?:good|great)|let'?s (?:do|go with) (?:it|that|this)|perfect|great|sí|vale|ja|oui|"
    r"d'accord)"
    r"|^\W*ok(?:ay)?\W*$",
    r"^(?:好的?|可以|没问题|沒問題|對|对|はい|お願いします)(?:[，,。！!\s]|$)",
)
_THANKS = phrases(
    r"(?<!no )(?<!no, )(?:thanks|thank you|thx|ty|cheers|gracias|danke|merci)", r"谢谢|謝謝|感谢|感謝|ありがと"
)
_SUCCESS = phrases(
    r"(?:it|that|this|everything) (?:works|worked|fixed it|did it)|works now|working now|"
    r"(?:that'?s|it'?s|its) (?:fixed|working)|"
    r"all green|ya funciona|funktioniert jetzt|ça marche",
    r"成功了|修好了|可以了|解[决決]了|直った|動きました",
)
_CONFUSION = phrases(
    r"i (?:still )?do ?n.?t (?:really )?(?:understand|get|follow)|not sure i (?:understand|follow)|what do you mean|"
    r"i.?m (?:confused|lost)|(?:makes no|does ?n.?t make) sense|^huh|no entiendo|verstehe (?:ich )?nicht|"
    r"je ne comprends pas",
    r"不懂|不明白|什[么麼]意思|[わ分]から(?:ない|ん)|どういう(?:意味|こと)",
)
_GIVING_UP = phrases(
    r"^\W*(?:ok\W+|fine\W+)?(?:whatever|never ?mind|nvm|forget it|i give up|i.?ll (?:just )?do it myself|egal|"
    r"laisse tomber)",
    r"^(?:算了|随便|隨便|もういい)",
)
_NEW_TOPIC = phrases(
    r"^\W*(?:(?:ok|okay|cool|good|thanks)\W+)?(?:unrelated|anyways?|moving on|"
    r"(?:on )?(?:a )?(?:different|another|new|separate) "
    r"(?:topic|note|thing|question|task)|switching (?:gears|topics?)|otra cosa|anderes thema|autre chose)",
    r"^(?:另外|[换換][个個][话話][题題]|ところで|話は変わ)",
)
_DEPTH = phrases(
    r"in (?:more )?detail|go deeper|elaborate|deep dive|tl;?dr|short version|in (?:one|a) (?:sentence|line)|eli5",
    r"[详詳][细細]|詳しく",
)
_ROBOTIC = phrases(
    r"(?:like|as) an? (?:robot|bot|ai|chatbot)|robotic|corporate|stop apologi[sz]ing|hedg\w+", r"像机器|像機器"
)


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
        "approval": not is_correction and _APPROVAL.search(opening),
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
