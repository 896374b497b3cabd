"""Parsing of a Chinese sentence that states a choice."""

import re

from soulgraph.reflection.decisions.statement import Statement
from soulgraph.text import catalogue

_LATIN = r"[A-Za-z0-9][A-Za-z0-9.#+_ -]*"  # "Node.js"
_CHANGE_TO = r"改[用成为為回]|[换換][成回用为為]|[迁遷]移?到"  # "换成"
# "决定", "改用", "用 Redis 吧"
_DECLARED = re.compile(
    rf"[决決]定|[确確]定用|敲定|就用|[统統]一用|[采採选選]用|我[们們][选選]|{_CHANGE_TO}"
    r"|砍掉|放[弃棄]|不做了|用 ?[A-Za-z][^，。]{0,20}吧"
)
# "改用 Memcached"
_CHOICE = re.compile(
    rf"(?:{_CHANGE_TO}|(?<![不再别別])(?:[使采採选選]?用|[选選][择擇]?|支[持援])(?![户戶了]))\s*({_LATIN}|[^，。,；！]+)"
)
# "不用 Redis 了", "离线模式不做了"
_OLD = re.compile(
    rf"(?:不再?(?:使?用|支[持援]|做|要)|[放抛][弃棄]|[弃棄]用|[砍去]掉|而不是|[从從]|把(?= ?[A-Za-z]))\s*({_LATIN}"
    r"|[^，。,；！了改换換迁遷切]+)|([^，。,；！]+?)(?:我[们們])?不(?:做|要|支持)了"
)
_CHANGE = re.compile(rf"{_CHANGE_TO}|不再|不用.{{1,20}}了|放[弃棄]|砍掉|不(?:做|要|支持)了")  # "不再支持"
# A question, a supposition or a choice put off: "要不要换成 MongoDB"
_UNREAL = re.compile(
    r"如果|假[如设設]|要是|要不要|是否|是不是|[吗嗎呢]\W*$|哪[个個]|[还還][没沒](?:有)?(?:[决決]?定|想好)|考[虑慮]"
    r"|再[说說]|再想|也[许許]|可能|以前|怎[么麼]"
)
_CLAUSE_END = re.compile(r"[，、；]|[,;] ")  # "，"


def _search(pattern: re.Pattern[str], text: str) -> str:
    """The first group that matches, preferring a match that names a known tool."""
    found = [next(filter(None, match.groups()), "").strip(" .") for match in pattern.finditer(text)]
    return next((one for one in found if catalogue.tools(one, expected=True)), found[0] if found else "")


def read(sentence: str) -> Statement | None:
    if not (declared := _DECLARED.search(sentence)):
        return None
    chosen = _CHOICE.search(sentence)
    end = _CLAUSE_END.search(sentence, max(declared.end(), chosen.end() if chosen else 0))
    claim, reason = (sentence[: end.start()], sentence[end.end() :]) if end else (sentence, "")
    choice, old, change = _search(_CHOICE, claim), _search(_OLD, claim), bool(_CHANGE.search(claim))
    choice = "" if choice == old else choice
    if _UNREAL.search(claim) or not (choice or (old and change)):
        return None
    return Statement(
        text=sentence,
        choice=choice,
        subject=" ".join(dict.fromkeys(catalogue.topics(claim)[0])),
        alternative=old,
        reason=re.sub("^因[为為]", "", reason.strip("。.!！ ")),
        stance="adopt" if choice else "drop",
        change=change,
    )
