"""Verification of a reader's quotes: whether they occur in the task's messages, and who wrote them."""

from collections.abc import Sequence
from functools import cached_property

from soulgraph.core.items import Episode
from soulgraph.reflection.findings import Quote
from soulgraph.reflection.reading.operations import Citation
from soulgraph.reflection.reading.task import Passage, Task
from soulgraph.reflection.signals.subjects import subjects
from soulgraph.text.quoting import contains_quote
from soulgraph.text.terms import terms

LONGEST_QUOTE = 300  # characters that are kept
MOST_LINES = 12  # of a file, that one quote may span
COPIED_TERMS = 5  # a sentence that shares this many consecutive terms with a paste counts as copied from it

NOT_SAID = "Nobody said those words lately. Quote exactly."
_NOT_FOUND = "None of its quotes is in the message that it names. Copy the words exactly."


class OperationRefused(Exception):
    """An operation failed a check. The message tells the reader why, and never quotes the conversation."""


class QuoteChecker:
    """Looks up citations in one task. Its look-ups raise OperationRefused if no acceptable quote is found."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._by_id = {episode.id: episode for episode in task.messages.values()}

    def anywhere(self, citations: Sequence[Citation]) -> list[Quote]:
        """Return the quotes that really occur, one for each message, oldest first. Invented ones are dropped."""
        found: dict[str, Quote] = {}
        for citation in citations:
            if episode := self._find(citation):
                words = " ".join(citation.quote.split())[:LONGEST_QUOTE]
                place = {"session": episode.session, "project_id": episode.project_id}
                found.setdefault(episode.id, Quote(episode=episode.id, words=words, at=episode.at, **place))
        if not found:
            raise OperationRefused(_NOT_FOUND if self._task.kind != "turn" else NOT_SAID)
        return sorted(found.values(), key=lambda quote: quote.at)

    def _find(self, citation: Citation) -> Episode | None:
        if self._task.kind != "turn":
            episode = self._task.messages.get(citation.message.strip("[] "))
            return episode if episode and contains_quote(episode.text, citation.quote) else None
        # An agent sees no labels in its own conversation. Take the latest match, preferring the person's.
        latest = sorted(self._by_id.values(), key=lambda episode: (episode.role != "user", -episode.at))
        return next((episode for episode in latest if contains_quote(episode.text, citation.quote)), None)

    def in_prompts(self, citations: Sequence[Citation]) -> list[Quote]:
        """Return the quotes from the person's messages, pasted parts included: a pasted error can be a correction."""
        if found := [quote for quote in self.anywhere(citations) if self._by_id[quote.episode].role == "user"]:
            return found
        raise OperationRefused("It quotes no message of the person's.")

    def typed(self, citations: Sequence[Citation]) -> list[Quote]:
        """Return the quotes that the person typed. Refuse the operation if it also quotes pasted text."""
        found = [quote for quote in self.in_prompts(citations) if not self._is_picked(quote)]
        if not found or not all(map(self.is_typed, found)):
            raise OperationRefused("It quotes pasted text. Only what the person typed is evidence.")
        return found

    def is_typed(self, quote: Quote) -> bool:
        return contains_quote(self._by_id[quote.episode].own_words, quote.words)

    def _is_picked(self, quote: Quote) -> bool:
        """Whether it is from a question or an option that the agent wrote, and the person answered or picked."""
        return self._by_id[quote.episode].via == "answer" and not self.is_typed(quote)

    def is_from_person(self, quote: Quote) -> bool:
        """Whether the person typed the words or picked them as an option.

        Picking an option makes a decision, though it is no evidence for a principle.
        """
        return self.is_typed(quote) or self._is_picked(quote)

    def is_pasted(self, quote: Quote) -> bool:
        return self._by_id[quote.episode].role != "assistant" and not self.is_from_person(quote)

    def is_in_plan(self, quote: Quote) -> bool:
        """Whether the quote is from an approved plan. Every task but a "turn" shows only plans that were approved."""
        return self._by_id[quote.episode].via == "plan" and self._task.kind != "turn"

    def refuse_if_pasted(self, text: str) -> None:
        """Refuse a sentence that was copied from pasted text, even if the operation's quotes are real."""
        if _ngrams(text) & self._only_pasted:
            raise OperationRefused("Its wording comes from pasted text. Only what the person typed is evidence.")

    @cached_property
    def _only_pasted(self) -> set[tuple[str, ...]]:
        """The n-grams that occur in pasted text and in nothing that the person typed."""
        prompts = [one for one in self._by_id.values() if one.role == "user" and one.via != "answer"]
        pasted = (one.text[start:end][:20_000] for one in prompts for start, end in one.pasted)
        return set().union(*map(_ngrams, pasted)).difference(*(_ngrams(one.own_words) for one in prompts))

    def shares_subject(self, text: str, quotes: Sequence[Quote]) -> bool:
        """Whether a sentence shares any subject with the quoted prompts, or with the replies that they answer."""
        prompts = [self._by_id[quote.episode] for quote in quotes]
        replies = [self._by_id[one.previous].text for one in prompts if one.previous in self._by_id]
        return any(subjects(text) & subjects(said[-4000:]) for said in (*(one.own_words for one in prompts), *replies))

    def in_file(self, citations: Sequence[Citation]) -> tuple[Passage, str]:
        """Return the passage that has the first real quote, and the shortest run of its lines that contains it."""
        for citation in citations:
            passage = self._task.passages.get(citation.message.strip("[] "))
            if not passage or not contains_quote("\n".join(passage.lines), citation.quote):
                continue
            lines = [line.strip() for line in passage.lines if line.strip()]
            spans = ("\n".join(lines[n : n + count]) for count in range(1, MOST_LINES) for n in range(len(lines)))
            if words := next((span for span in spans if contains_quote(span, citation.quote)), None):
                return passage, words
        raise OperationRefused(_NOT_FOUND)


def _ngrams(text: str) -> set[tuple[str, ...]]:
    """Return every run of `COPIED_TERMS` consecutive terms in the text."""
    words = terms(text)
    return {tuple(words[start : start + COPIED_TERMS]) for start in range(len(words) - COPIED_TERMS + 1)}
