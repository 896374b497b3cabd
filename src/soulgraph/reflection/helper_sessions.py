"""Detection of sessions that another program ran, from their stored episodes alone, once the transcript is gone."""

from collections import Counter
from collections.abc import Iterator

from soulgraph.agents.claude_code.transcript import ClaudeTranscript
from soulgraph.agents.common import machine_text
from soulgraph.core.items import Episode
from soulgraph.graph import episodes
from soulgraph.store.store import Store

_OPENING_CHARS = 40
_REPEATS = 3  # this many sessions with the same opening suggest a program


def prompts_of_programs(store: Store, sessions: list[str]) -> Iterator[Episode]:
    """Yield the prompts of those sessions that a program ran, and not the person.

    An episode does not say which client sent it, so two signs are required where a transcript needs only one. First,
    the session opens as a program would: with a template field, or with the same words as other sessions. Second, it
    ran in a tool's hidden folder, or has a prompt that is known to come from a script.
    """
    by_session: dict[str | None, list[Episode]] = {}
    prompts = episodes.prompts_of(store.graph, sessions, origin=ClaudeTranscript.name)
    for prompt in sorted(prompts, key=lambda one: one.at):
        by_session.setdefault(prompt.session, []).append(prompt)
    openings = Counter(
        said[0].text[:_OPENING_CHARS] for said in by_session.values() if len(said[0].text) > _OPENING_CHARS
    )
    hidden = {
        one.id for one in store.projects.all() if one.paths and all(map(machine_text.is_hidden_folder, one.paths))
    }
    for session, said in by_session.items():
        first = said[0]
        has_common_opening = openings[first.text[:_OPENING_CHARS]] >= _REPEATS
        if not (machine_text.has_template_field(first.text) or has_common_opening):
            continue
        if first.project_id in hidden or _has_unattended_prompt(store, session):
            yield from said


def _has_unattended_prompt(store: Store, session: str | None) -> bool:
    return any(one.via == "unattended" for one in episodes.select(store.graph, session=session, role="system"))
