"""Hook steps that add memories, principles and invitations to a prompt."""

from soulgraph.agents.common import pastes
from soulgraph.agents.common.machine_text import is_notice, without_additions
from soulgraph.core.events import PromptSubmitted, Reply
from soulgraph.core.items import Episode
from soulgraph.recall import confirmation, injection, invitations, wording
from soulgraph.recall.injection import RecallContext
from soulgraph.recall.injection_log import InjectionLog
from soulgraph.store.store import Store

_PROMPT_PREFIX_LENGTH = 8000  # only so many characters of a prompt are checked for something to record


def inject(store: Store, event: PromptSubmitted) -> Reply | None:
    """Give the principles and memories that are relevant to the prompt, unless the session already has them."""
    injected, project_id = store.cached(InjectionLog), store.projects.id_at(event.place)
    context = RecallContext(project_id, None, event.session, event.cwd, event.branch, *injected.held(event.session))
    result = injection.recall(store, event.prompt, context)
    if not result.context:
        return None
    if event.session:
        given = [*result.rules, *(memory.item for memory in result.memories)]
        injected.record(event.session, event.hook, project_id, [item.id for item in given])
    return Reply(result.context, wording.notice(result.rules, result.memories) if store.settings.recall.notice else "")


def ask_to_confirm_a_principle(store: Store, event: PromptSubmitted) -> Reply | None:
    if event.prompt.lstrip().startswith(("<", "/")):  # a notice from the client, or a command
        return None
    project_id = store.projects.id_at(event.place)
    return Reply(confirmation.nudge(store, event.prompt, project_id, event.cwd, interactive=event.interactive))


def invite_to_record(store: Store, event: PromptSubmitted) -> Reply | None:
    """If the prompt may teach something, invite the agent to record it."""
    prompt = without_additions(event.prompt[:_PROMPT_PREFIX_LENGTH]).strip()
    # If every `record` call asks the person for permission, invitations count against the daily cap on nudges.
    is_capped = event.observed.asks_before_recording
    if not event.interactive or is_notice(prompt) or (is_capped and not store.nudges.left):
        return None
    text, pasted = pastes.split(prompt)
    words = Episode(id="", group="raw", text=text, at=0, role="user", pasted=pasted).own_words
    invitation = invitations.invitation(store, words, store.projects.id_at(event.place), event.session)
    if invitation and is_capped:
        store.nudges.take(interactive=True)
    return Reply(invitation)
