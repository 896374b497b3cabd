"""Tell another tool's session from the person's by its stored episodes alone, once its transcript is gone."""

from collections import Counter
from collections.abc import Iterator

from soulgraph.agents.claude_code.transcript import ClaudeTranscript
from soulgraph.agents.common import machine_text
from soulgraph.core.items import Episode
from soulgraph.graph import episodes
from soulgraph.store.store import Store

_OPENING_CHARS = 40
_REPEATS = 3


def prompts_of_helpers(store: Store, sessions: list[str]) -> Iterator[Episode]:
    """An episode does not say which client sent it, so this takes two signs where a transcript needs one.

    The session opens as a program would: with a template field, or with the same words as others. And it ran in a
    tool's hidden folder, or has a prompt that is known to be a script's.
    """
    typed: dict[str | None, list[Episode]] = {}
    for prompt in sorted(
        episodes.prompts_of(store.graph, sessions, origin=ClaudeTranscript.name), key=lambda one: one.at
    ):
        typed.setdefault(prompt.session, []).append(prompt)
    openings = Counter(said[0].text[:_OPENING_CHARS] for said in typed.values() if len(said[0].text) > _OPENING_CHARS)
    hidden = {
        one.id for one in store.projects.all() if one.paths and all(map(machine_text.is_hidden_folder, one.paths))
    }
    for session, said in typed.items():
        first = said[0]
        if (machine_text.has_template_field(first.text) or openings[first.text[:_OPENING_CHARS]] >= _REPEATS) and (
            first.project_id in hidden
            or any(one.via == "unattended" for one in episodes.select(store.graph, session=session, role="system"))
        ):
            yield from said
