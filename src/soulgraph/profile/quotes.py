"""Selection of quotes from the person's prompts, as evidence in a profile."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, tzinfo

from soulgraph.core.items import Episode
from soulgraph.graph import episodes
from soulgraph.profile import habits
from soulgraph.profile.history import Prompt, covers
from soulgraph.profile.report_types import ProfileQuote
from soulgraph.store.store import Store
from soulgraph.text.clipping import ends, one_line
from soulgraph.text.sentences import prose, sentences
from soulgraph.text.terms import terms

LENGTH, CONTEXT_LENGTH = 220, 160
SHOWN = 3
READABLE_WORDS = range(3, 46)  # a prompt that says something, and can be quoted whole
_MARKUP = re.compile(r"\*\*|^#+ |```\w*", re.MULTILINE)  # "**", "## "


def spread(prompts: Iterable[Prompt], limit: int) -> list[Prompt]:
    """The first few, one from each session, those of a readable length before the others."""
    best: dict[int, Prompt] = {}
    rest: dict[int, Prompt] = {}
    for prompt in prompts:
        (best if prompt.words in READABLE_WORDS else rest).setdefault(prompt.session, prompt)
        if len(best) == limit:
            break
    return [*best.values(), *(prompt for session, prompt in rest.items() if session not in best)][:limit]


class Quoter:
    def __init__(self, store: Store, scope: str | None, zone: tzinfo) -> None:
        self._store, self._scope, self._zone = store, scope, zone
        self._used: set[str] = set()

    def day(self, at: float) -> str:
        return datetime.fromtimestamp(at, self._zone).date().isoformat()

    def prompts(self, prompts: Iterable[Prompt], *, habit: str = "", context: bool = False) -> list[ProfileQuote]:
        """Quotes from the first few of these, favouring those that have not been quoted yet."""
        ids = sorted((prompt.id for prompt in spread(prompts, 3 * SHOWN)), key=self._used.__contains__)
        quotes = self.cite(ids, habit=habit, context=context)
        self._used.update(quote.id for quote in quotes)
        return quotes

    def cite(
        self,
        ids: Sequence[str],
        *,
        habit: str = "",
        about: str = "",
        exact: Mapping[str, str] | None = None,
        context: bool = False,
        limit: int = SHOWN,
        length: int = LENGTH,
    ) -> list[ProfileQuote]:
        """Differently worded quotes. Of a long prompt, the part that shows the `habit`, or is closest to `about`.

        `exact` has the words that a model chose, by episode.
        """
        chosen: dict[str, tuple[Episode, str]] = {}
        found, wanted = episodes.by_id(self._store.graph, ids), set(terms(about))
        if wanted:
            found.sort(key=lambda episode: -len(wanted.intersection(terms(episode.own_words[:2000]))))
        for episode in found:
            if covers(self._store, self._scope, episode.project_id) and len(chosen) < limit:
                words = episode.text if episode.via == "answer" else prose(episode.own_words) or episode.own_words
                words = (exact or {}).get(episode.id, words)
                if text := one_line(_part(words, habit, wanted) if len(words) > length else words, length):
                    chosen.setdefault(text.lower(), (episode, text))
        earlier = [episode.previous for episode, _ in chosen.values() if context and episode.previous]
        replies = {one.id: one.text for one in episodes.by_id(self._store.graph, earlier) if one.role == "assistant"}
        return [
            ProfileQuote(
                id=episode.id,
                text=text,
                day=self.day(episode.at),
                project=episode.project,
                context=_ending(replies.get(episode.previous or "", "")) or None,
            )
            for episode, text in chosen.values()
        ]


def _part(words: str, habit: str, wanted: set[str]) -> str:
    parts = sentences(words)
    scores = [habit in habits.asked(part.lower()) if habit else len(wanted.intersection(terms(part))) for part in parts]
    best = scores.index(max(scores)) if scores else 0
    return f"… {' '.join(parts[best:])}" if best else words


def _ending(reply: str) -> str:
    return ends(one_line(_MARKUP.sub("", reply[-4 * CONTEXT_LENGTH :])), 0, CONTEXT_LENGTH, "…")
