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

# Who wants a task read. "once" is a command to which the person consented for this one run only.
type Asked = Literal["background", "command", "once"]

MOST_PROMPTS = 90
ANSWER_TOKENS_PER_PROMPT = 90  # tokens of the answer, on average
ENOUGH_PROMPTS = 30  # a project with this many unread prompts is read without waiting for its sessions to end
QUIET_SECONDS = 1800  # after which a session counts as ended
MOST_HALVINGS = 4

# A state key. By model.context_tokens: how often the task size was halved because an answer was cut off.
_HALVINGS = "reading:halvings"
_reading_lock = threading.Lock()  # keeps a command and the background from paying for the same task


def _overhead() -> int:
    """Return the number of tokens in a request besides its material."""
    schema = compact(SCHEMAS["conversation"].model_json_schema())
    return context_budget.tokens(INSTRUCTIONS["conversation"] + schema)


def size(store: Store) -> Size:
    """Return the size of a task that suits the configured model."""
    settings = store.settings.model
    room = spending.request_tokens(settings)
    answer_room = room // 3  # the answer has a third as much room as the request
    prompts = min(MOST_PROMPTS, answer_room // ANSWER_TOKENS_PER_PROMPT)
    return Size(room - _overhead(), max(1, prompts // 2 ** _halvings(store)))


def _halvings(store: Store) -> int:
    return int(store.state.get(_HALVINGS, {}).get(str(store.settings.model.context_tokens), 0))


def estimate(store: Store, found: list[Unread]) -> Estimate:
    """Estimate the calls, tokens, cost and days that reading `found` would take."""
    settings, each = store.settings.model, size(store)
    prompts, file_tokens = sum(one.prompts for one in found), sum(one.file_tokens for one in found)
    calls = sum(one.calls(each) for one in found)
    if len([one for one in found if one.prompts]) > 1:
        calls += 1  # to compare the projects' principles
    sent = prompts * backlog.TOKENS_PER_PROMPT + file_tokens + calls * _overhead()
    written = prompts * ANSWER_TOKENS_PER_PROMPT + file_tokens
    dollars = spending.price(settings, sent, written)
    counts = {"prompts": prompts, "files": sum(len(one.files) for one in found)}
    return Estimate(
        projects=[one.to_json(store, each) for one in found],
        items={name: count for name, count in counts.items() if count},
        calls=calls,
        input_tokens=sent,
        output_tokens=written,
        dollars=None if dollars is None else round(dollars, 4),
        days=math.ceil(calls / settings.daily_calls) if settings.daily_calls else None,
    )


def read_next(
    store: Store, model: Backend, project_id: str | None, since: float, asked: Asked
) -> ReadingOutcome | None:
    """Have the model read a project's next task, in one call. Return None if nothing is unread."""
    with _reading_lock:
        log.catch_up(store)
        unread = backlog.of_project(store, project_id, since, unasked=asked == "background")
        task = unread.next_task(store, size(store))
        outcome = _ask(store, model, task, is_agreed=asked == "once") if task else None
        if asked != "background":
            store.cached(SessionActivity).pause_for_command()
        return outcome


def compare(store: Store, model: Backend) -> ReadingOutcome | None:
    with _reading_lock:
        task = comparison.next_task(store, size(store))
        return _ask(store, model, task) if task else None


def _ask(store: Store, model: Backend, task: Task, *, is_agreed: bool = False) -> ReadingOutcome:
    """Send a task to the model and apply its answer. If the answer is incomplete, halve the size of later tasks.

    `is_agreed` means that the person consented to this very request, so the stored consent need not cover it.
    """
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
    """In-memory state that schedules background reading: which sessions ended, and whether a command is reading."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.ended: dict[str, float] = {}  # when each session's end was reported
        self.command_until = 0.0  # background reading is paused until this time

    def pause_for_command(self) -> None:
        """Pause background reading while a command reads and shows its progress.

        The pause expires, so that the background takes over if the command is interrupted.
        """
        self.command_until = self._store.now() + 2 * self._store.settings.model.timeout_seconds


def enqueue(store: Store, *, at_once: bool = False) -> float | None:
    """Queue a reading job for each project that is due. Return the time when the next project will be due, if any."""
    if not (agreed := consent.current(store)) or not agreed.may_read:
        return None
    if not at_once and store.cached(SessionActivity).command_until > store.now():
        return store.cached(SessionActivity).command_until
    ended, later = store.cached(SessionActivity).ended, []
    found = backlog.unread(store, agreed.since, unasked=True)
    for one in found:
        open_session_times = [each.last_at for each in one.sessions if ended.get(each.session, 0) < each.last_at]
        due = max(open_session_times, default=0) + QUIET_SECONDS
        if at_once or one.prompts >= ENOUGH_PROMPTS or due <= store.now():
            queue.add(
                store, "read", {"project": one.project_id, "since": agreed.since}, urgent=one.prompts < ENOUGH_PROMPTS
            )
        else:
            later.append(due)
    if not found and (task := comparison.next_task(store, size(store))):
        queue.add(store, "compare", task.id)
    return min(later, default=None)
