"""Read a choice out of a sentence in Chinese, Japanese, Korean, Spanish, Portuguese, French, German or Russian.

These know the verbs of choosing and little grammar. Names of tools and topics, which are much the same in every
language, do the rest.
"""

import re
from dataclasses import dataclass

from soulgraph.reflection.decisions.statement import Statement
from soulgraph.reflection.entities import catalogue

_NAME = r"[A-Za-z][\w.#+-]*(?: [A-Z][\w.#+-]*)*"  # a name in Latin letters
_LATIN = r"[A-Za-z0-9][A-Za-z0-9.#+_ -]*"
_CLAUSE_END = re.compile(r"[，、；]|[,;] | [-–—] | (?=(?:porque|ya que|pois|parce que|car|weil|потому что|так как) )")
_BECAUSE = re.compile(r"^(?:因[为為]|porque |ya que |pois |parce qu[e'] ?|car |weil |da |denn |потому что |так как )")


@dataclass(frozen=True, slots=True)
class _Language:
    script: str  # tells that a sentence may be in it
    declared: str  # says that this is a decision
    choice: str  # its first group that matches is what is chosen
    old: str  # likewise, what is given up
    change: str
    subject: str
    unreal: str  # a question, a supposition, or a choice put off


_LANGUAGES = (
    _Language(  # Japanese
        r"[\u3040-\u30ff]",
        r"ことに(?:し|す|決)|に決[め定]|決定|採用|で[い行]き?(?:ます|こう|く|ましょう)|にし(?:ます|ましょう|よう|た)"
        r"|移行|乗り換え|切り替え|廃止|に(?:変更|戻)します",
        rf"({_LATIN}|[\u30a0-\u30ff\u4e00-\u9fff]+) ?(?:を(?:使|採用|導入)|[にへ](?:し|す|決|変|移行|切り替|乗り換|戻)"
        r"|で[い行][きこく])",
        rf"({_LATIN}|[\u30a0-\u30ff\u4e00-\u9fff]+) ?(?:から|ではなく|じゃなく|の代わりに|[をは](?:やめ|廃止))",
        r"やめ|変[更え]|移行|切り替|乗り換|戻[しす]|廃止|やっぱり",
        r"([\u30a0-\u30ff\u4e00-\u9fffA-Za-z]+?)(?:には|は|として|を(?= ?[A-Za-z]))",
        r"もし|仮に|かな|ですか|ますか|べきか|どちら|どっち|検討|未定|迷って|決めてい?ない|かも",
    ),
    _Language(  # Chinese
        r"[\u4e00-\u9fff]",
        r"[决決]定|[确確]定用|敲定|就用|[统統]一用|[采採]用|改用|[选選]用|[换換][成回用]|[迁遷]移到|切[换換]到|不再"
        r"|砍掉|放[弃棄]|不做了|用 ?[A-Za-z][^，。]{0,20}吧",
        r"(?:改[用成为為回]|[换換][成回用为為到]|[迁遷]移?到"
        rf"|(?<![不再别別])(?:[使采採选選]?用|[选選][择擇]?|支[持援])(?![户戶了]))\s*({_LATIN}|[^，。,；！]+)",
        rf"(?:不再?(?:使?用|支[持援]|做|要)|[放抛][弃棄]|[弃棄]用|[砍去]掉|而不是|[从從]|把(?= ?[A-Za-z]))\s*({_LATIN}"
        r"|[^，。,；！了改换換迁遷切]+)|([^，。,；！]+?)(?:我[们們])?不(?:做|要|支持)了",
        r"改[用成为為回]|[换換][成回用为為到]|[迁遷]移?到|不再|不用.{1,20}了|放[弃棄]|砍掉|不(?:做|要|支持)了",
        r"(?:做|作[为為]|[来來]做)([^，。,；！]+)"
        r"|^(?:[好那嗯]的?[，,]?|我[们們]|[决決]定[：:]?|把)*([^，。,；！：]+?)\s*"
        r"(?:我[们們]|咱[们們]|[决決确確]定|就|[还還]是|[统統]一|不[再用]|[从從]|改|[换換]|[迁遷]|切"
        r"|[使采採选選]?用(?![户戶]))",
        r"如果|假[如设設]|要是|要不要|是否|是不是|[吗嗎呢]\W*$|哪[个個]|[还還][没沒](?:有)?(?:[决決]?定|想好)|考[虑慮]"
        r"|再[说說]|再想|也[许許]|可能|以前|怎[么麼]",
    ),
    _Language(  # Korean
        r"[\uac00-\ud7af]",
        r"기로 (?:했|결정|하)|결정|로 (?:가자|갑시다|하자|합시다|간다|갈게)|채택|전환|바꾸|바꿉|변경",
        rf"({_LATIN}) ?(?:[을를] (?:사용|쓰|씁|채택)|으?로 )",
        rf"({_LATIN}) ?(?:에서| ?대신| ?말고|[을를은는] (?:버리|제거|빼))",
        r"대신|전환|바꾸|바꿉|변경|옮기|돌아가",
        r"(\w+?)[은는] ",
        r"만약|할까|일까|나요|고민|아직",
    ),
    _Language(  # Russian
        r"[\u0400-\u04ff]",
        r"решил[иа]?|решено|решение:|будем использовать|бер[её]м|выбира?ем|выбрали|переходим|переезжаем|отказываемся"
        r"|используем|возвращаемся|меняем",
        rf"(?:использовать|используем|бер[её]м|взять|выбираем|выбрали|на|к) ({_NAME})",
        rf"(?:вместо|\bс|\bот|меняем) ({_NAME})",
        r"перех?[оей]|переезж|отказ|возвращ|меняем|больше не",
        r"(?:для|в качестве) ([\w ]+?)(?= (?:будем|бер|исп|выб|реш|пере)|$)",
        r"\bесли\b|может быть|стоит ли|не решил|подума|раньше",
    ),
    _Language(  # Spanish, Portuguese and French
        r"\b(?:vamos?|usa(?:re)?mos|usemos|decid\w+|decis\w+|décid\w+|décision|cambi\w+|\w+amos|\w+emos|on|nous"
        r"|\w+ons)\b",
        r"\b(?:decidi(?:mos|do)|decidí|decis(?:ión|ão) ?:|décidé|décision ?:|vamos (?:a |de |con |com )?"
        r"(?:usar|utilizar|cambiar|migrar|mudar|trocar|pasar)"
        r"|vamos (?:con|com|de)|usaremos|usemos|nos quedamos con|elegimos|escolhemos|cambiamos|migramos|pasamos|mudamos"
        r"|trocamos|volvemos|voltamos|dejamos"
        r"|on (?:va (?:utiliser|passer|prendre)|part sur|passe|prend|choisit|remplace|abandonne|migre|revient|utilise)"
        r"|nous allons|utilisons|passons|partons sur)\b",
        rf"(?:\b(?:de|del|do|du) {_NAME} (?:a|à|para|por|pelo|pela|vers)|\b(?:usar|utilizar|usaremos|usemos|usamos|con"
        r"|com|elegimos|escolhemos|utiliser?|utilisons|sur|prendre|prend|choisit|por|pelo|par|vers|a|à|para"
        rf"|vamos de)) (?!usar|utilizar|cambiar|migrar|pasar|l[aeo]s? |el |[oa]s? )({_NAME})",
        r"(?:en (?:vez|lugar) de|em vez d[eo]|ao invés d[eo]|au lieu de|plutôt que|dejamos(?: de usar)?|abandonne"
        rf"|remplace) ({_NAME})|\b(?:de|del|do|du) ({_NAME}) (?:a|à|para|por|pelo|pela|vers) ",
        r"cambi|migr|pas(?:amos|ar|se|sons)|mud(?:amos|ar)|troc|volv|volt|dejamos|remplac|abandonn|revient",
        r"\b(?:para|pour|como|comme) (?:(?:el|la|los|las|le|les|o|a|os|as) |l')?([\w' ]+?)(?= "
        r"(?:vamos|usa|on|nous|decid|cambi)\w*\b|:|$)",
        r"\b(?:si|se|quizás?|tal vez|talvez|peut-être|deberíamos|todavía no|aún no|ainda não|pas encore|antes)\b|¿",
    ),
    _Language(  # German
        r"\b(?:wir|uns|entscheidung|entschieden)\b",
        r"entschieden|entscheidung ?:|beschlossen|\bwir (?:nehmen|nutzen|verwenden|benutzen|setzen|wechseln|steigen"
        r"|stellen|ersetzen|bleiben|gehen|migrieren)"
        r"|\b(?:nehmen|nutzen|verwenden|wechseln|steigen|stellen|setzen) wir|lass uns .*"
        r"(?:nehmen|nutzen|verwenden|wechseln)",
        rf"(?:\bvon {_NAME} (?:zu|auf|nach)|\b(?:zu|auf|durch|bei|uns für|(?:nehmen|nutzen|verwenden|benutzen)(?: wir)?"
        rf"(?: jetzt| doch)?|lass uns)) (?!wir |für |de[rnm] |die |das )({_NAME})",
        rf"\b(?:von|statt|anstatt|anstelle von|ersetzen) ({_NAME})",
        r"wechsel|steigen|umstell|stellen|ersetz|migrier|zurück|nicht mehr|\bdoch\b",
        r"\b(?:(?<!uns )für|als) (?:(?:die|den|das|der) )?([\w -]+?)(?= (?:nehmen|nutzen|verwenden|wechseln|haben"
        r"|setzen|steigen|entschieden|von|zu|auf)\b|$)",
        r"\b(?:wenn|falls|vielleicht|sollten|noch nicht|früher|würden)\b",
    ),
)


def _search(pattern: str, text: str) -> str:
    """The first group that matches, preferring a match that names a known tool."""
    found = [next(filter(None, match.groups()), "").strip(" .") for match in re.finditer(pattern, text, re.IGNORECASE)]
    for text in found:
        if tools := catalogue.tools(text, expected=True):
            return text if len(text.split()) == 1 else tools[0].name
    return found[0] if found else ""


def _language(sentence: str) -> _Language | None:
    return next((one for one in _LANGUAGES if re.search(one.script, sentence, re.IGNORECASE)), None)


def is_undecided(sentence: str) -> bool:
    return not sentence.isascii() and bool((language := _language(sentence)) and re.search(language.unreal, sentence))


def read(sentence: str) -> Statement | None:
    if not (language := _language(sentence)):
        return None
    declared = re.search(language.declared, sentence, re.IGNORECASE)
    if not declared and sentence.isascii():
        return None
    chosen = re.search(language.choice, sentence, re.IGNORECASE)
    marks = [match.end() for match in (declared, chosen) if match]
    if not marks:
        return None
    end = _CLAUSE_END.search(sentence, max(marks))
    claim, reason = (sentence[: end.start()], sentence[end.end() :]) if end else (sentence, "")
    if re.search(language.unreal, claim, re.IGNORECASE):
        return None
    claim = claim.rstrip("。.!！ ")
    choice, old = _search(language.choice, claim), _search(language.old, claim)
    named = [tool.name for tool in catalogue.tools(claim) if tool not in catalogue.tools(old, expected=True)]
    if named and not catalogue.tools(choice, expected=True):
        choice = named[-1]
    if choice == old:
        choice = ""
    change = bool(re.search(language.change, claim, re.IGNORECASE))
    if not choice and not (old and change):
        return (
            Statement(text=sentence, choice=claim, firm=True)
            if re.search("[决決]定|decidi|décidé|решил", claim)
            else None
        )
    subject = _search(language.subject, claim)
    if not subject or catalogue.tools(subject) or re.fullmatch("[我咱][们們]?|[决決]定", subject):
        subject = " ".join(dict.fromkeys(catalogue.topics(claim)[0]))
    return Statement(
        text=sentence,
        choice=choice,
        subject=subject,
        alternative=old,
        reason=_BECAUSE.sub("", reason.strip("。.!！ ")),
        stance="adopt" if choice else "drop",
        change=change,
        firm=bool(declared) or bool(subject and catalogue.tools(choice) and reason),
    )
