"""The backlog of prompts and rule files that no model has read, and the order in which to read them."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from soulgraph.core.items import Read
from soulgraph.core.times import iso
from soulgraph.graph import reading as read_marks
from soulgraph.graph.reading import UnreadSession
from soulgraph.protocol.results.reading import UnreadProject
from soulgraph.reflection import context_budget
from soulgraph.reflection.reading import conversation, rule_files
from soulgraph.reflection.reading.rule_files import RuleFile
from soulgraph.reflection.reading.task import Size, Task
from soulgraph.store.store import Store

HALF_LIFE = 30 * 86400  # seconds. In ranking projects, a prompt's weight halves with each such span of age
TOKENS_PER_PROMPT = 290  # of a task's material, on average over real transcripts
TASK_FILL = 0.9  # how full a task is assumed to be, when calls are estimated


@dataclass(slots=True)
class Unread:
    """The unread sessions and rule files of one project."""

    project_id: str | None
    since: float
    sessions: list[UnreadSession] = field(default_factory=list)
    files: list[RuleFile] = field(default_factory=list)

    @property
    def prompts(self) -> int:
        return sum(session.prompts for session in self.sessions)

    @property
    def file_tokens(self) -> int:
        return sum(context_budget.tokens(file.written.text) for file in self.files)

    def calls(self, size: Size) -> int:
        """Estimate how many model calls it takes to read all of this."""
        prompts_per_task = min(size.prompts, (1 - conversation.KNOWN_SHARE) * size.tokens / TOKENS_PER_PROMPT)
        return math.ceil(self.prompts / (TASK_FILL * prompts_per_task)) + math.ceil(
            self.file_tokens / rule_files.room_for(size)
        )

    def to_json(self, store: Store, size: Size) -> UnreadProject:
        name = store.graph.project_names.get(self.project_id or "", "(no project)")
        return UnreadProject(
            id=self.project_id or "", name=name, prompts=self.prompts, files=len(self.files), calls=self.calls(size)
        )

    def next_task(self, store: Store, size: Size) -> Task | None:
        """Return the next task. Rule files come first, so that their rules are known when conversations are read."""
        with store.reflecting:
            files = rule_files.next_task(store, self.files, size)
            return files or conversation.next_task(store, self.sessions, self.since, size)


def unread(store: Store, since: float = 0, *, unasked: bool = False) -> list[Unread]:
    """Return what is unread, by project. What has no project comes first, then the busiest and newest projects.

    `unasked` is for background reading. It leaves out the prompts whose reading the person has undone.
    """
    # Prompts with these read marks still count as unread.
    also_unread: list[Read] = ["turn"] if unasked else ["turn", "undone"]
    sessions, files = defaultdict(list), defaultdict(list)
    for session in read_marks.unread(store.graph, since, also_unread):
        sessions[session.project_id].append(session)
    for file in rule_files.stored(store):
        if rule_files.unread_lines(store, file):
            files[file.project_id].append(file)
    found = [Unread(key, since, sessions[key], files[key]) for key in {*sessions, *files}]
    newest = max((session.last_at for one in found for session in one.sessions), default=0.0)

    def order(one: Unread) -> tuple[bool, float, str]:
        weight = sum(each.prompts * 0.5 ** ((newest - each.last_at) / HALF_LIFE) for each in one.sessions)
        return one.project_id is not None, -weight, store.graph.project_names.get(one.project_id or "", "")

    return sorted(found, key=order)


def of_project(store: Store, project_id: str | None, since: float = 0, *, unasked: bool = False) -> Unread:
    found = (one for one in unread(store, since, unasked=unasked) if one.project_id == project_id)
    return next(found, Unread(project_id, since))


def start_of_newest(store: Store, prompts: int) -> str | None:
    """Return the start time of the newest sessions that together have about this many unread prompts.

    Returns None if that takes all the unread sessions.
    """
    sessions = read_marks.unread(store.graph, 0, ["turn", "undone"])
    while sessions and prompts > 0:
        oldest = sessions.pop()
        prompts -= oldest.prompts
    return iso(oldest.first_at - 1) if sessions else None
