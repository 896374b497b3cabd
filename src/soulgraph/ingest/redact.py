"""Take secrets and `<private>` spans out of text."""

import functools
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import re2

from soulgraph.core.encoding import encodable
from soulgraph.core.spans import Span, merged
from soulgraph.ingest.secret_rules import Rule, generated_values_near_names, rule_groups

SECRET = "[redacted]"
PRIVATE = "[private]"

# <private> or </private>, except between backticks, where the tag is only being mentioned.
_PRIVATE_TAG = re.compile(r"(?<!`)<(/?)private>|<(/?)private>(?!`)", re.IGNORECASE)
# A terminal's colour code, such as ESC[31m. Left in, its "m" would run into a secret or a keyword that follows.
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
_PASSES = 3  # a rule's match can hide the start of another, which shows once the first is replaced
# For the states that each automaton builds up. When it is full they are dropped, so with much less it gets slow.
_AUTOMATON_BYTES = 6 * 1024 * 1024


def redact(text: str) -> str:
    return redact_with_spans(text, ())[0]


def redact_with_spans(text: str, spans: tuple[Span, ...]) -> tuple[str, tuple[Span, ...]]:
    """Redact the text, and move the spans so that they cover the same words as before."""
    text = encodable(text)
    text, spans = _replace(text, [code.span() for code in _COLOUR.finditer(text)], "", spans)
    text, spans = _replace(text, list(_private(text)), PRIVATE, spans)
    for _ in range(_PASSES):
        if not (secrets := merged(list(_secrets(text)))):
            break
        text, spans = _replace(text, secrets, SECRET, spans)
    return text, spans


def _private(text: str) -> Iterator[Span]:
    """Yield the span of each outermost <private> element."""
    depth = start = 0
    for tag in _PRIVATE_TAG.finditer(text):
        is_closing = tag[1] or tag[2]
        if not is_closing:
            if not depth:
                start = tag.start()
            depth += 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end()
    if depth:  # a forgotten closing tag must not give the secret away
        yield start, len(text)


@functools.cache
def _compiled() -> list[tuple[Any, list[tuple[Any, Rule]]]]:
    """For each group of rules, an automaton that tells which of them match, and each rule's own pattern."""
    options = re2.Options()
    options.max_mem = _AUTOMATON_BYTES
    compiled = []
    for rules in rule_groups():
        automaton = re2.Set.SearchSet(options)
        for rule in rules:
            automaton.Add(rule.pattern)
        automaton.Compile()
        compiled.append((automaton, [(re2.compile(rule.pattern, options), rule) for rule in rules]))
    return compiled


def compile_again() -> None:
    """Free the states that the automata have built up, as they do over a large import."""
    _compiled.cache_clear()
    re2.purge()
    _compiled()


def _secrets(text: str) -> Iterator[Span]:
    encoded = text.encode()
    for automaton, rules in _compiled():
        for number in automaton.Match(encoded) or ():  # for nearly all text, none
            regex, rule = rules[number]
            group = regex.groupindex.get("secret", 0)
            for match in regex.finditer(text):
                start, end = match.span(group)
                if rule.accepts(text[start:end]):
                    yield start, end
    yield from generated_values_near_names(text)


def _replace(text: str, cuts: list[Span], replacement: str, spans: tuple[Span, ...]) -> tuple[str, tuple[Span, ...]]:
    """Replace each of the sorted `cuts`. Return the new text, and `spans` moved to their positions in it."""
    if not cuts:
        return text, spans
    pieces, new_ends, position, length = [], [], 0, 0
    for start, end in cuts:
        pieces += [text[position:start], replacement]
        length += start - position + len(replacement)
        new_ends.append(length)
        position = end

    def moved(at: int) -> int:
        index = bisect_right(cuts, (at, -1)) - 1  # the last cut that starts before `at`
        return at if index < 0 else new_ends[index] + max(0, at - cuts[index][1])

    return "".join([*pieces, text[position:]]), tuple(merged([(moved(start), moved(end)) for start, end in spans]))
