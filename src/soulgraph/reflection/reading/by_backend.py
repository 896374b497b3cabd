"""Reading by the model back end: for a command, or in the background through its queue."""

import math
import threading
from typing import Any, Literal

from soulgraph.core.errors import Unavailable
from soulgraph.llm import Backend, BackendError, consent, queue
from soulgraph.llm import budget as spending
from soulgraph.llm.schema import compact
from soulgraph.protocol.results.reading import Estimate, ReadingOutcome
from soulgraph.reflection import context_budget
from soulgraph.reflection.reading import backlog, comparison, log
from soulgraph.reflection.reading.backlog import Unread
from soulgraph.reflection.reading.operations import Answer, read_answer
from soulgraph.reflection.reading.task import INSTRUCTIONS, SCHEMAS, Size, Task
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store

# Who wants a task read. once: a command, on an agreement that covers nothing else.
type Asked = Literal["background", "command", "once"]

MOST_PROMPTS = 90
WRITTEN_A_PROMPT = 90  # tokens of the answer, on average
GATHERED = 30  # unread prompts of one project that are worth a call while its sessions go on
QUIET_SECONDS = 1800  # after which a session counts as ended
MOST_HALVINGS = 4

_HALVINGS = "reading:halvings"  # by model.context_tokens: how often tasks were halved because an answer was cut off
_one_reader = threading.Lock()  # or a command and the background would pay for the same task twice


def _overhead() -> int:
    """The tokens of a request besides its material."""
    schema = compact(SCHEMAS["conversation"].model_json_schema())
    return context_budget.tokens(INSTRUCTIONS["conversation"] + schema)


def size(store: Store) -> Size:
    settings = store.settings.model
    room = spending.request_tokens(settings)
    prompts = min(MOST_PROMPTS, room // 3 // WRITTEN_A_PROMPT)  # the answer has a third as much room as the request
    return Size(room - _overhead(), max(1, prompts >> _halvings(store)))


def _halvings(store: Store) -> int:
    return int(store.state.get(_HALVINGS, {}).get(str(store.settings.model.context_tokens), 0))


def estimate(store: Store, found: list[Unread]) -> Estimate:
    settings, each = store.settings.model, size(store)
    prompts, file_tokens = sum(one.prompts for one in found), sum(one.file_tokens for one in found)
    calls = sum(one.calls(each) for one in found) + (len([one for one in found if one.prompts]) > 1)
    sent = prompts * backlog.TOKENS_A_PROMPT + file_tokens + calls * _overhead()
    written = prompts * WRITTEN_A_PROMPT + file_tokens
    dollars = spending.price(settings, sent, written)
    counts = {"prompts": prompts, "files": sum(len(one.files) for one in found)}
    return Estimate(
        projects=[one.to_json(store, each) for one in found],
        items={name: count for name, count in counts.items() if count},
        calls=calls,
        input_tokens=sent,
        output_tokens=written,
        dollars=dollars and round(dollars, 4),
        days=math.ceil(calls / settings.daily_calls) if settings.daily_calls else None,
    )


def read_next(
    store: Store, model: Backend, project_id: str | None, since: float, asked: Asked
) -> ReadingOutcome | None:
    """One call, unless the project has nothing unread."""
    with _one_reader:
        log.catch_up(store)
        unread = backlog.of_project(store, project_id, since, unasked=asked == "background")
        task = unread.next_task(store, size(store))
        outcome = _ask(store, model, task, is_agreed=asked == "once") if task else None
        if asked != "background":
            store.cached(SessionActivity).leave_to_command()
        return outcome


def compare(store: Store, model: Backend) -> ReadingOutcome | None:
    with _one_reader:
        task = comparison.next_task(store, size(store))
        return _ask(store, model, task) if task else None


def _ask(store: Store, model: Backend, task: Task, *, is_agreed: bool = False) -> ReadingOutcome:
    reply = model.ask_raw(
        task.material,
        SCHEMAS[task.kind],
        system=INSTRUCTIONS[task.kind],
        said_from=None if is_agreed else task.said_from,
        is_conversation=not is_agreed,
    )
    answer = read_answer(reply.text) or (Answer([], is_whole=False) if reply.is_cut_off else None)
    if not answer or not (answer.is_whole or reply.is_cut_off or answer.operations) or answer.is_gibberish:
        failure = BackendError("The model's answer was not in the form asked for. Try again, or try a stronger model.")
        model.count_failure(failure)
        raise failure
    try:
        outcome = log.apply(store, task, answer, "backend")
    except Unavailable as error:
        raise BackendError(str(error)) from None
    if not answer.is_whole:
        if (halvings := _halvings(store)) == MOST_HALVINGS:
            raise BackendError("The model's answers keep being cut off. Raise model.context_tokens.")
        store.state.set(_HALVINGS, {str(store.settings.model.context_tokens): halvings + 1})
    return outcome


def read_in_background(store: Store, model: Backend, payload: dict[str, Any]) -> None:
    if (agreed := consent.current(store)) and agreed.may_read:
        read_next(store, model, payload["project"], max(payload["since"], agreed.since), "background")


def compare_in_background(store: Store, model: Backend, payload: str) -> None:
    compare(store, model)


class SessionActivity(Cached):
    """What the background takes into account besides the graph."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.ended: dict[str, float] = {}  # when each session's end was reported
        self.command_until = 0.0

    def leave_to_command(self) -> None:
        """A command is reading, and shows its progress. If it is interrupted, the background takes over later."""
        self.command_until = self._store.now() + 2 * self._store.settings.model.timeout_seconds


def enqueue(store: Store, *, at_once: bool = False) -> float | None:
    """Queue a job for each project that is due. Returns when the next of the others will be."""
    if not (agreed := consent.current(store)) or not agreed.may_read:
        return None
    if not at_once and store.cached(SessionActivity).command_until > store.now():
        return store.cached(SessionActivity).command_until
    ended, later = store.cached(SessionActivity).ended, []
    found = backlog.unread(store, agreed.since, unasked=True)
    for one in found:
        going = [each.last_at for each in one.sessions if ended.get(each.session, 0) < each.last_at]
        due = max(going, default=0) + QUIET_SECONDS
        if at_once or one.prompts >= GATHERED or due <= store.now():
            queue.add(store, "read", {"project": one.project_id, "since": agreed.since}, urgent=one.prompts < GATHERED)
        else:
            later.append(due)
    if not found and (task := comparison.next_task(store, size(store))):
        queue.add(store, "compare", task.id)
    return min(later, default=None)
