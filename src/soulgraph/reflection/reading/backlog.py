"""What a model has yet to read, in which order, and the next task."""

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

HALF_LIFE = 30 * 86400  # seconds after which a project's prompts count half as much for going first
TOKENS_A_PROMPT = 290  # of material, on average over real transcripts


@dataclass(slots=True)
class Unread:
    """Of one project."""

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
        """An estimate."""
        a_task = min(size.prompts, (1 - conversation.KNOWN_SHARE) * size.tokens / TOKENS_A_PROMPT)
        return math.ceil(self.prompts / (0.9 * a_task)) + math.ceil(self.file_tokens / rule_files.room_for(size))

    def to_json(self, store: Store, size: Size) -> UnreadProject:
        name = store.graph.project_names.get(self.project_id or "", "(no project)")
        counts = self.prompts, len(self.files), self.calls(size)
        return UnreadProject(id=self.project_id or "", name=name, prompts=counts[0], files=counts[1], calls=counts[2])

    def next_task(self, store: Store, size: Size) -> Task | None:
        """Rule files go first, so that the conversation is read knowing them."""
        with store.reflecting:
            files = rule_files.next_task(store, self.files, size)
            return files or conversation.next_task(store, self.sessions, self.since, size)


def unread(store: Store, since: float = 0, *, unasked: bool = False) -> list[Unread]:
    """The person's own files, then the busiest and newest projects. What they undid is read again only if they ask."""
    ways: list[Read] = ["turn"] if unasked else ["turn", "undone"]
    sessions, files = defaultdict(list), defaultdict(list)
    for session in read_marks.unread(store.graph, since, ways):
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
    """When the newest sessions that hold about so many unread prompts began. None if that is all of them."""
    sessions = read_marks.unread(store.graph, 0, ["turn", "undone"])
    while sessions and prompts > 0:
        oldest = sessions.pop()
        prompts -= oldest.prompts
    return iso(oldest.first_at - 1) if sessions else None
