"""Reading by the person's own agent, which is handed one task at a time."""

from collections.abc import Sequence
from typing import Any

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.protocol.results.reading import HandedTask, ReadingOutcome
from soulgraph.reflection.reading import backlog, comparison, log, operations
from soulgraph.reflection.reading.backlog import Unread
from soulgraph.reflection.reading.task import INSTRUCTIONS, Size, Task
from soulgraph.store.cached import Cached
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility

SIZE = Size(tokens=11_000, prompts=50)  # with its instructions, within what clients let a tool return
MOST_OPEN_TASKS = 50  # the most tasks that can await an answer; older ones expire


class HandedTasks(dict[str, Task], Cached):
    """The tasks that await an answer. They are cheap to make again, so they last only as long as the daemon."""

    def __init__(self, store: Store) -> None:
        super().__init__()


def unread(view: Visibility) -> list[Unread]:
    """Return the unread projects that the caller may read.

    An agent in an isolated project reads only that one. Otherwise its answers could leak that project's words.
    """
    found = [one for one in backlog.unread(view.store) if view.sees(one.project_id)]
    return [one for one in found if one.project_id == view.here or not view.is_confined]


def next_task(view: Visibility, project: str | None) -> HandedTask | None:
    """Hand out the next task of `project` or, if none is given, of the first project with anything unread.

    When no project is given and all is read, the last task compares the principles of different projects.
    """
    store, project_id = view.store, view.project(project) or (view.here if view.is_confined else None)
    log.catch_up(store)
    waiting = next((one for one in unread(view) if project_id in (None, one.project_id)), None)
    if waiting:
        task = waiting.next_task(store, SIZE)
    elif project_id:
        task = None
    else:
        task = comparison.next_task(store, SIZE)
    if not task:
        return None
    handed = store.cached(HandedTasks)
    handed[task.id] = task
    for old in list(handed)[:-MOST_OPEN_TASKS]:
        del handed[old]
    left = waiting.prompts if waiting else 0
    return HandedTask(task=task.id, instructions=INSTRUCTIONS[task.kind], material=task.material, prompts_left=left)


def answer(view: Visibility, task_id: str, given: Sequence[Any]) -> ReadingOutcome:
    """Apply the operations that the agent gives in answer to a task."""
    store = view.store
    if not (task := store.cached(HandedTasks).get(task_id)):
        raise NotFound("That task was answered already, or has expired. Nothing was changed. Ask for the next one.")
    view.project(task.project_id)  # raises if the project has been isolated since the task was handed out
    parsed = operations.Answer([operations.parse(one) for one in given])
    if parsed.is_gibberish:
        raise SoulgraphError(f"Nothing was changed: no operation is well formed ({parsed.operations[0]}).")
    outcome = log.apply(store, task, parsed, "agent")
    store.cached(HandedTasks).pop(task_id, None)
    return outcome
