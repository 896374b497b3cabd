"""Splits a prompt into the steps that it asks for."""

from dataclasses import dataclass

from soulgraph.core.items import Episode
from soulgraph.index.embedder import is_foreign
from soulgraph.reflection.signals import english as en
from soulgraph.reflection.signals.subjects import mass, subjects
from soulgraph.text.sentences import prose, sentences

type Step = frozenset[str]  # its subject terms

LONGEST = 2000  # characters. A longer prompt is a ticket or a log


@dataclass(frozen=True, slots=True)
class Request:
    """A prompt that asks for two steps or more."""

    prompt: Episode
    steps: tuple[Step, ...]
    terms: frozenset[str]  # of the whole prompt

    @property
    def text(self) -> str:
        """The person's words, without an opening that asks for nothing, such as "nice," or "ok, can you"."""
        text = self.prompt.own_words
        while (pause := en.BREAK.search(text)) and not subjects(text[: pause.start()]) and not en.CONDITION.match(text):
            text = text[pause.end() :]
        return en.OPENING.sub("", text)

    def share_of(self, steps: list[Step]) -> float:
        """Return how much of the prompt these steps make up, from 0 to 1."""
        return mass(self.terms & frozenset().union(*steps)) / (mass(self.terms) or 1)


def request_in(prompt: Episode) -> Request | None:
    if len(prompt.text) > LONGEST:
        return None
    clauses = (en.OPENING.sub("", one) for line in sentences(prose(prompt.own_words)) for one in en.BREAK.split(line))
    steps = tuple(dict.fromkeys(step for clause in clauses if _is_order(clause) and (step := subjects(clause))))
    return Request(prompt, steps, subjects(prompt.text)) if len(steps) >= 2 else None


def _is_order(clause: str) -> bool:
    """Only English orders can be told from remarks. In another script, any clause of some substance may be one."""
    return mass(subjects(clause)) >= 2 if is_foreign(clause) else bool(en.IMPERATIVE.match(clause))
