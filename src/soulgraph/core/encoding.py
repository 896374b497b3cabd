"""Makes text from outside safe to encode. Standard library only, because hooks import this."""


def encodable(text: str) -> str:
    """Replace each lone surrogate with "?". JSON and file names can hold those, and UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def storable(text: str) -> str:
    """Replace the characters that the database cannot hold, NULs and lone surrogates. The length stays the same."""
    return encodable(text).replace("\0", " ")
