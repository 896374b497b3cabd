"""Stretches of a text, given by their start and end."""

type Span = tuple[int, int]


def merged(spans: list[Span]) -> list[Span]:
    """Sort the spans, join those that overlap or touch, and drop empty ones."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        elif start < end:
            joined.append((start, end))
    return joined
