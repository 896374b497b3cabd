"""Hook steps that add memories, principles and invitations to a prompt."""

from soulgraph.agents.common import pastes
from soulgraph.agents.common.machine_text import is_notice, without_additions
from soulgraph.core.events import PromptSubmitted, Reply, TurnEnded
from soulgraph.core.items import Episode
from soulgraph.recall import confirmation, injection, invitations, wording
from soulgraph.recall.context import RecallContext
from soulgraph.recall.feedback import Feedback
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
        shown = (item for one in result.memories for item in (one.item, one.successor, one.update) if item)
        ids = [item.id for item in (*result.rules, *shown)]
        injected.record(event.session, event.hook, project_id, [*ids, injection.POINTER] if result.pointer else ids)
        lines = {memory.item.id: line for memory, line in zip(result.memories, result.lines, strict=True)}
        store.cached(Feedback).watch(event.session, event.prompt, lines)
    has_notice = store.settings.recall.notice and (result.rules or result.memories)
    return Reply(result.context, wording.notice(result.rules, result.memories) if has_notice else "")


def note_use(store: Store, event: TurnEnded) -> None:
    """Note which of the memories given in this turn the agent's last words draw on."""
    if event.session:
        store.cached(Feedback).note_turn(event.session, event.last_words)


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
