"""Helpers for building patterns, and the patterns that several packages need: yes, no, negation and "done"."""

import re


def pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


def one_of(words: str) -> str:
    """The source of a pattern for any of these space-separated words."""
    return f"(?:{'|'.join(words.split())})"


def phrases(words: str, anywhere: str = "") -> re.Pattern[str]:
    """A pattern for lower-case text: `words` as whole words, `anywhere` for scripts that have no spaces."""
    parts = [rf"(?<![a-zà-ÿ])(?:{words})(?![a-zà-ÿ])" if words else "", anywhere]
    return re.compile("|".join(part for part in parts if part))


YES_WORD = one_of("yes yeah yep yup sure agreed")
YES = phrases(  # "ok, go ahead"
    rf"^\W*(?:ok(?:ay)?\W+)?(?:{YES_WORD}|y|please do|do (?:it|that)|go ahead|go for it|proceed|sounds good|sí|ja|oui)"
    r"(?![, ]+but)|^\W*ok(?:ay)?\W*$",
    r"^(?:好的?|可以|要|[没沒][问問][题題]|[對对]|はい)(?:[，,。！!\s]|$)",
)
NO = phrases(  # "nah, leave it"
    r"^\W*(?:no|nope|nah|not|don'?t|(?:skip|leave)(?: it| that| this|$)|wait|stop|hold on|nein|non)",
    r"^(?:不|先[不别別]|等等|いいえ|いや)",
)
NEGATION = pattern(  # "never", "instead of"
    r"(?<!-)\b(?:do ?n'?t(?! forget)|do not(?! forget)|does ?n'?t|should ?n'?t|must ?n'?t|never|not|"
    r"no(?! (?:i|it|we|you|that|the|just|wait)\b)(?: more| longer| need)?|stop|quit|avoid|"
    r"instead of|rather than|too (?:many|much)|get rid of|hate|dislike|"
    r"nunca|jamás|en (?:vez|lugar) de|nie(?:mals)?|nicht|keine?n?|statt|jamais|pas|au lieu de)\b"
    r"|不要|不用|不再|不准|不能|禁止|而不是|[别別]"
)

# What the agent says.
DONE = phrases(  # "fixed, it should work now"
    r"done|fixed|completed?|finished|implemented|should (?:now )?work|now works", r"完成|已修|修好"
)
CONCEDES = phrases(  # "you're absolutely right"
    r"you(?:'?re| are| were) (?:\w+ly )?(?:right|correct)|good (?:catch|point|call)|fair (?:point|enough)"
    r"|^(?:right|fair|agreed|correct)|sorry|my mistake|apologi[sz]e",
    r"你[说說][得的][对對]|[确確][实實]|[没沒][错錯]|有道理|抱歉",
)
OFFER_WORDS = r"(?:(?:want|like|need) me to|shall (?:i|we)|should i|ready to|要不要|需要我|要我)"  # "want me to"
