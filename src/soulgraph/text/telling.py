"""Signs that a person is telling the agent something to keep, rather than asking for work."""

from soulgraph.text.phrases import pattern

LONGEST = 400  # characters of such a message, and of its reply

_ASKS_TO_REMEMBER = pattern(  # "remember that", "keep in mind", but not "I don't remember"
    r"(?:^|[.,:;!]\s+|\b(?:and|please|pls|also|just|oh|ok|btw) )remember\b(?! (?:to|when|how|what|why|if)\b)|"
    r"\b(?:keep|bear) (?:\w+ )?in mind\b|"
    r"\b(?:merk dir|recuerda|acuérdate|retiens|souviens-toi|lembr[ae])\b|[记記]住|覚えて?[おと]"
)
# People put a fact in many ways. The agent's reply is far more regular: it takes note, and does no work.
_TAKES_NOTE = pattern(  # "Noted: port 5544", "I will use that one"
    r"^\W*(?:(?:ok(?:ay)?|right|thanks)\W+)?(?:noted|got it|understood|good to know|will do|saved|updated:|"
    r"i(?: will|'ll) (?:remember|keep|use|note)|"
    r"verstanden|gemerkt|notiert|alles klar|entendido|anotado|(?:c'est |bien )?noté|compris|entendu|"
    r"了解|承知|かしこまりました|(?:好的\W*)?(?:已?[记記]住|已?[记記]下|明白|收到))"
)


def asks_to_remember(prompt: str) -> bool:
    return len(prompt) <= LONGEST and bool(_ASKS_TO_REMEMBER.search(prompt.replace("’", "'")))


def takes_note(reply: str) -> bool:
    return len(reply) <= LONGEST and bool(_TAKES_NOTE.match(reply.replace("’", "'")))
