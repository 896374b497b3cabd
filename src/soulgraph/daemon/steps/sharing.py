"""Hook steps that tell the person about the rules that their team shares."""

from soulgraph.core.events import Event, Reply
from soulgraph.daemon.device import Device
from soulgraph.guards.shared_rules import WaitingGuards
from soulgraph.hooks import notices
from soulgraph.store.store import Store
from soulgraph.teams import FOLDER

_MOST_PROBLEMS = 3


def tell_of_waiting_guards(store: Store, event: Event) -> Reply | None:
    """Tell the person, once for each version of a guard, that it has arrived and does nothing yet."""
    waiting = store.cached(WaitingGuards)
    if not (waiting.projects and event.interactive):
        return None
    if not (untold := waiting.take_untold(store.projects.id_at(event.place))):
        return None
    subject = "A new or changed guard" if len(untold) == 1 else f"{len(untold)} new or changed guards"
    return Reply(notice=f"soulgraph: {subject} in {FOLDER}/ will stop nothing until accepted. See `soulgraph guards`.")


def tell_of_broken_files(device: Device, event: Event) -> Reply | None:
    """Tell the person, once in each session, of the shared files that cannot be read."""
    problems = device.rule_files.broken.get(event.place.path) if event.place and not event.late else None
    if not problems:
        return None
    texts = [(problem.file, str(problem)) for problem in problems[:_MOST_PROBLEMS]]
    return Reply(notice=notices.new_notice(device.home, event.session, texts))
