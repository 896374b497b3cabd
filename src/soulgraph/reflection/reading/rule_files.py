"""Stored copies of rule files such as CLAUDE.md, and the task of reading them.

A file is tracked line by line: a line that a model has read stays read, and a rule holds while its lines are there.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import takewhile

from soulgraph.core.ids import make_id
from soulgraph.core.items import RecordSignal, only
from soulgraph.graph import episodes, forgetting, signals
from soulgraph.reflection import context_budget
from soulgraph.reflection.findings import FileRule, Findings
from soulgraph.reflection.reading.records import Readings
from soulgraph.reflection.reading.task import Passage, Size, Task, indented
from soulgraph.store.store import Store

FILE_TOKENS_PER_PROMPT = 45  # this much of a file leads to as long an answer as one prompt of a conversation
CONTEXT = 12  # lines shown around the unread ones, so that the reader sees their heading
LONGEST_LINE = 2000  # characters
_CONTINUED = re.compile(r"\s+(?![-*+] )\S")  # an indented line that starts no list item: "  and never on main."


@dataclass(frozen=True, slots=True)
class WrittenFile:
    """A rule file as a device sends it, redacted."""

    name: str  # from the project's root, or from the home folder with `~/`
    text: str
    at: float  # when it was last changed
    directory: str = ""  # the part of the project that it is for
    by_agent: bool = False  # from the agent's own memory, which the person may never have read


@dataclass(frozen=True, slots=True)
class RuleFile:
    """A rule file with the place that it came from."""

    shelf: str  # the id of the device and folder that it came from
    project_id: str | None  # None for the person's own files, which hold everywhere
    written: WrittenFile

    @property
    def id(self) -> str:
        return make_id("rule file", self.shelf, self.written.name)

    @property
    def lines(self) -> list[str]:
        return [line.rstrip()[:LONGEST_LINE] for line in self.written.text.split("\n")]


def digest(line: str) -> str:
    return make_id(line.strip())[:10]


def stored(store: Store) -> list[RuleFile]:
    found = [
        RuleFile(one.record["shelf"], one.project_id, WrittenFile(text=one.text, at=one.at, **one.record["file"]))
        for one in only(RecordSignal, signals.select(store.graph, ["rule_file"]))
    ]
    return sorted(found, key=lambda file: (file.written.by_agent, file.written.name))


def replace_stored(store: Store, shelf: str, files: Sequence[RuleFile]) -> None:
    """Replace the stored files of one device and folder (`shelf`) with these."""
    store.remove({file.id for file in stored(store) if file.shelf == shelf} - {file.id for file in files})
    store.put(map(_to_item, files))


def _line_id(file: RuleFile, line: str) -> str:
    """Return the id under which a line of this file is recorded as forgotten."""
    return make_id("rule line", file.id, line.strip())


def without_forgotten(store: Store, file: RuleFile) -> RuleFile:
    """Return the file with its forgotten lines made blank. The file on the disk still has them."""
    lines = file.written.text.split("\n")
    gone = episodes.existing_ids(store.graph, (_line_id(file, line) for line in lines if line.strip()), "Forgotten")
    kept = "\n".join("" if _line_id(file, line) in gone else line for line in lines)
    return replace(file, written=replace(file.written, text=kept))


def forget_lines(store: Store, file: RuleFile, numbers: Collection[int]) -> None:
    """Forget the rules that start at these line numbers (from 1), with the indented lines that continue them."""
    lines, to_forget = file.written.text.split("\n"), []
    for number in numbers:
        to_forget += [lines[number - 1], *takewhile(_CONTINUED.match, lines[number:])]
    forgetting.mark(store.graph, (_line_id(file, line) for line in to_forget))
    store.cached(Findings).remove(rule for number, rule in rules_of(store, file) if number in numbers)
    store.put([_to_item(without_forgotten(store, file))])


def _to_item(file: RuleFile) -> RecordSignal:
    rest = {name: value for name, value in asdict(file.written).items() if name not in ("text", "at")}
    return RecordSignal(
        id=file.id,
        type="rule_file",
        text=file.written.text,
        at=file.written.at,
        project_id=file.project_id,
        record={"shelf": file.shelf, "file": rest},
    )


def rules_of(store: Store, file: RuleFile) -> list[tuple[int, FileRule]]:
    """Return the rules that a model found in a file and that it still has, each with the number of its first line."""
    numbers = {line.strip(): number for number, line in reversed(list(enumerate(file.lines, 1)))}
    found = [one for one in store.cached(Findings).about(file.id) if isinstance(one, FileRule)]
    held = []
    for rule in found:
        lines = rule.words.split("\n")
        if all(line in numbers for line in lines):
            held.append((numbers[lines[0]], rule))
    return sorted(held, key=lambda pair: (pair[0], pair[1].text))


def unread_lines(store: Store, file: RuleFile) -> list[int]:
    """Return the positions, from 0, of the non-blank lines that no model has read."""
    read = store.cached(Readings).lines_read(file.id)
    return [position for position, line in enumerate(file.lines) if line.strip() and digest(line) not in read]


def room_for(size: Size) -> int:
    """Return how many tokens of rule files one task may hold."""
    return min(size.tokens // 2, FILE_TOKENS_PER_PROMPT * size.prompts)


def next_task(store: Store, files: Sequence[RuleFile], size: Size) -> Task | None:
    """Return a task with the first unread lines of these files of one project, as many as fit."""
    passages: dict[str, Passage] = {}
    shown = []
    room = room_for(size)
    for file in files:
        if room <= 0 or not (unread := unread_lines(store, file)):
            continue
        start = max(0, unread[0] - CONTEXT)
        lines = [*file.lines[start : unread[0]], *_fitting(file.lines[unread[0] : unread[-1] + CONTEXT], room)]
        room -= sum(map(context_budget.tokens, lines))
        label = f"f{len(passages) + 1}"
        passages[label] = Passage(file.id, tuple(lines), file.written.at)
        known = [rule.text for number, rule in rules_of(store, file) if start < number <= start + len(lines)]
        shown.append(f"[{label}] {indented(file.written.name)}, for the folder {file.written.directory or '.'}")
        shown += ["  " + indented("\n".join(lines)), *(f"Already known: {text}" for text in known), ""]
    if not passages:
        return None
    return Task(kind="files", project_id=files[0].project_id, material="\n".join(shown), passages=passages)


def _fitting(lines: Sequence[str], room: int) -> Iterator[str]:
    """Yield lines until they have used up `room` tokens, and always at least one."""
    for line in lines:
        yield line
        room -= context_budget.tokens(line)
        if room <= 0:
            return
