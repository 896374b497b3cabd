"""Patterns for standing instructions in Chinese, Japanese, Spanish, German and French."""

from soulgraph.text.phrases import one_of, pattern
from soulgraph.text.sentences import CJK

_START = r"(?:^|[,;:，；：、]\s*)"
# Verbs in the imperative.
_ES = one_of("""
    us[ae] utili[zc][ae] escrib[ea] pon(?:ga)? ha(?:z|ga) a[ñn]ad[ea] agreg(?:a|ue) ejecut[ae] corr[ea] guard[ae]
    cre[ae] inclu(?:ye|ya) document[ae] respond[ea] contest[ae] pregunt[ae] revis[ae] comprueb[ae] verifi(?:ca|que)
    mant[eé]n(?:ga)? evit[ae] prefier[ea] nombr[ae] valid[ae] actuali[zc][ae] formate[ae] modifi(?:ca|que) edit[ae]
    borr[ae] elimin[ae] sub[ea] to(?:ca|que) dej[ae] cambi[ae] instal[ae] sig(?:ue|a) lan[zc][ae] pas[ae] separ[ae]
    mezcl[ae] coment[ae]
""")
_DE = one_of("""
    verwende benutze nutze nimm schreibe? mache? füge führe speichere erstelle lege? dokumentiere antworte frage? prüfe
    teste halte vermeide benenne validiere aktualisiere formatiere ändere bearbeite lösche committe pushe lass setze gib
    installiere achte denke? kommentiere logge
""")
_FR = one_of("""
    utilise [ée]cri(?:s|ve) met(?:s|te) fai(?:s|te) ajoute lance ex[ée]cute enregistre stocke cr[ée]e inclu(?:s|e)
    documente r[ée]pond[se] demande v[ée]rifie teste garde [ée]vite pr[ée]f[èe]re nomme valide formate modifie supprime
    pousse committ?e touche laisse installe pense r[ée]dige passe commente
""")

FROM_NOW_ON = pattern(  # "a partir de ahora"
    r"\b(?:a partir de (?:ahora|hoy)|de (?:ahora|aquí) en adelante|desde ahora|en adelante|"
    r"como (?:regla|norma)(?: general)?|por norma|"
    r"ab (?:jetzt|sofort|heute)|von (?:nun|jetzt) an|in zukunft|(?:zu)?künftig|"
    r"d[ée]sormais|dor[ée]navant|[àa] partir de maintenant|[àa] l'avenir|en règle générale)\b"
)
# The speaker's own plans, and what may happen.
STATEMENT = pattern(  # "je vais"
    r"\b(?:voy a|estaré|trabajaré|quizás?|tal vez|werde ich|ich werde|bin ich|vielleicht|könnten?|wollen wir|je vais|"
    r"je serai|peut-être)\b"
)
_SPANISH = (  # "nunca uses any"
    rf"(?:{_START}|\ben (?:este|el) \w+ )(?:por favor,? )?(?:siempre {_ES}|(?:nunca|jamás) (?:me )?{_ES}s|"
    rf"{_ES}(?:me)? siempre|no {_ES}s (?:nunca|jamás))\b|\b(?:siempre|nunca) (?:debes|tienes que|hay que|usamos)\b|"
    r"\b(?:debes|tienes que|hay que|quiero que|recuerda|usamos) (?:\S+ ){0,2}(?:siempre|nunca)\b"
)
_GERMAN = (  # "schreib Kommentare immer auf Deutsch"
    rf"(?:{_START}|\bund )(?:bitte )?{_DE}\b.*\b(?:immer(?! noch| wieder)|stets|nie|niemals|grundsätzlich)\b|"
    rf"(?:{_START}|\bbitte )(?:immer(?! noch| wieder| wenn)|stets|nie|niemals|grundsätzlich) .*\w(?:en|ern|eln)"
    r"(?:\W*$|,)|\b(?:du (?:sollst|musst|darfst)|(?:sollst|musst|darfst) du|wir (?:verwenden|nutzen|benutzen)|bitte) "
    r"(?:\S+ ){0,3}(?:immer(?! noch)|nie|niemals)\b"
)
_FRENCH = (  # "ne modifie jamais une migration"
    rf"(?:{_START}|\bet |\bdans ce \w+ )(?:{_FR}z? toujours(?! pas)|n(?:e |'){_FR}z? (?:plus )?jamais|"
    r"(?:toujours|ne jamais) \w+(?:er|ir|re))\b|"
    r"\b(?:il (?:ne )?faut|tu (?:ne )?dois|on (?:n')?utilise|merci de(?: ne)?|pense à) (?:toujours|jamais)\b"
)
_CHINESE = (  # "以后提交信息一律用英文写"
    rf"(?:{_START}|请|請|那|还有|還有|你|我们|我們)(?:以[后後]|今[后後]|往[后後]|[从從][现現]在[开開]始|"
    r"[从從][现現]在起|[从從]今|之[后後]都|下次|[记記]住)(?!再[说說看做]|可能|也[许許]|[会會]|有空|我[会會再])"
    r".*(?:都|要|别|別|[请請]|用|一律|必[须須]|[记記]得|先|[统統]一|只)|"
    r"一律|永[远遠](?:不要|都要|别|別|不准|使用|用|先)|(?:始[终終]|[总總]是)(?:要|使用)|任何[时時]候都|"
    r"[绝絕][对對]?不(?:要|能|可以|允[许許])|[严嚴]禁|所有.{1,20}(?:都必[须須]|必[须須])|"
    r"每次.{1,30}(?:都要|都必[须須]|都先|都得|必[须須]|[记記]得|[务務]必|[请請])|"
    r"(?:[这這][个個]|本)(?:[项項]目|[专專]案|[仓倉][库庫]).{0,20}(?:[统統]一|只用|禁止|必[须須]|都要|都用)"
)
_JAPANESE = (  # "今後、テストは必ず書いてください"
    r"(?:今後|これからは|以後|以降は|次(?:回)?から|常に|必ず|毎回|いつも|絶対に?|二度と|決して|原則).*"
    r"(?:ください|下さい|ないで|こと|ように|ましょう|[てで]ね?|ほしい|欲しい|お願い(?:します)?|禁止(?:です)?|"
    r"[るう]な|統一(?:します)?)(?:[。！!、]|$)"
)
_STANDING = pattern("|".join((_SPANISH, _GERMAN, _FRENCH, _CHINESE, _JAPANESE)))
# That pattern is slow, so it is tried only where there is one of the words that its European parts require.
_ALWAYS_OR_NEVER = ("siempre", "nunca", "jamás", "immer", "stets", "nie", "grundsätzlich", "toujours", "jamais")
TEMPORARY = pattern(  # "por ahora"
    r"\b(?:por ahora|de momento|esta vez|(?<!de )hoy|diesmal|vorerst|erstmal|fürs erste|(?<!ab )heute|pour l'instant|"
    r"pour le moment|cette fois|aujourd'hui)\b"
    r"|[这這]次|[暂暫][时時]|今天|先[别別不]|今回|とりあえず|一旦|今日は|今だけ"
)
QUESTION = pattern(r"(?:[吗嗎呢]|ですか|ますか|のか)\W*$|^¿|[为為]什[么麼]")  # "可以吗"
REPORTED = pattern(  # "le linter dit que"
    r"\b(?:dice|dijo|sagt|steht|dit que|indique)\b|(?<!我)[说說]要?[：:]|[写寫][着著]|と書いて(?:ある|あり)|と言って"
)
TAKES_BACK = pattern(  # "ya no"
    r"cambi\w+ de (?:opinión|idea)|ya no|olvida|anders überlegt|nicht mehr|vergiss|changé d'avis|oublie|plus besoin|"
    r"改[变變]?主意|不再|不用|不必|算了|取消|やっぱり|もう|不要です|忘れて"
)
FORBIDS = pattern(rf"(?:no {_ES}s|keine?n?|n(?:e |'){_FR}z? pas|pas de)\b|不要|[别別]用")  # "no uses npm"
POINTING = pattern(  # "这个"
    r"[这這那](?:[个個](?![项項]目|[专專]案|[仓倉][库庫])|[样樣里裡裏些边邊])|[刚剛][才刚剛]|それ|そこ|その|あれ|"
    r"これ(?!から)|ここ"
    r"|\b(?:eso|esto|así|ahí|ça|cela|ceci|dies|sowas)\b"
)


def is_standing(sentence: str) -> bool:
    """Whether a sentence in one of these languages states a lasting rule."""
    may_be = any(map(sentence.lower().__contains__, _ALWAYS_OR_NEVER)) or CJK.search(sentence)
    return bool(may_be and _STANDING.search(sentence))
