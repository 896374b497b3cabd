"""Cutting a text to a length. The command line imports this, so it uses the standard library only."""


def clip(text: str, most: int) -> str:
    """At most so many characters. A longer text is cut between words, where it has any, and ends in an ellipsis."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most)
    return text[: space if space > 0 else most - 1].rstrip(" ,;:") + "…"


def one_line(text: str, most: int | None = None) -> str:
    """The text with single spaces between its words, and clipped if `most` is given."""
    line = " ".join(text.split())
    return line if most is None else clip(line, most)


def ends(text: str, head: int, tail: int, gap: str = " … ") -> str:
    """The first `head` and the last `tail` characters, with `gap` in place of the middle. A short text stays whole."""
    if len(text) <= head + tail + len(gap):
        return text
    return text[:head] + gap + text[len(text) - tail :]
