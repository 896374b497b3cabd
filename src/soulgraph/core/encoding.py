"""Makes text from outside safe to encode. Standard library only, because hooks import this."""


def encodable(text: str) -> str:
    """With "?" for each half of a surrogate pair, which JSON and file names can hold and UTF-8 cannot."""
    return text.encode(errors="replace").decode()
