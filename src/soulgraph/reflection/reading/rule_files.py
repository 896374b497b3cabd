"""Stored copies of rule files such as CLAUDE.md, and the task of reading them.

A file is followed line by line: a line that a model has read stays read, and a rule holds while its lines are there.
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

TOKENS_A_PROMPT = 45  # of a file, that draw as long an answer as one prompt of a conversation
CONTEXT = 12  # lines before the first unread one, for the heading that it stands under
LONGEST_LINE = 2000  # characters
_CONTINUED = re.compile(r"\s+(?![-*+] )\S")  # an indented line that starts no list item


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
    shelf: str  # the device and folder that it came from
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


def keep(store: Store, shelf: str, files: Sequence[RuleFile]) -> None:
    """Make these the stored files of a shelf."""
    store.remove({file.id for file in stored(store) if file.shelf == shelf} - {file.id for file in files})
    store.put(map(_to_item, files))


def _mark(file: RuleFile, line: str) -> str:
    return make_id("rule line", file.id, line.strip())


def without_forgotten(store: Store, file: RuleFile) -> RuleFile:
    """With blanks in place of the lines that the person had forgotten, although the file on the disk has them."""
    lines = file.written.text.split("\n")
    gone = episodes.known(store.graph, (_mark(file, line) for line in lines if line.strip()), "Forgotten")
    kept = "\n".join("" if _mark(file, line) in gone else line for line in lines)
    return replace(file, written=replace(file.written, text=kept))


def forget_lines(store: Store, file: RuleFile, numbers: Collection[int]) -> None:
    """Takes the number of each rule's first line, from 1. The indented lines that follow it go too."""
    lines, doomed = file.written.text.split("\n"), []
    for number in numbers:
        doomed += [lines[number - 1], *takewhile(_CONTINUED.match, lines[number:])]
    forgetting.mark(store.graph, (_mark(file, line) for line in doomed))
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
    """The rules that a model found in a file and that it still has, each with the number of its first line."""
    numbers = {line.strip(): number for number, line in reversed(list(enumerate(file.lines, 1)))}
    found = [one for one in store.cached(Findings).about(file.id) if isinstance(one, FileRule)]
    held = [(numbers[one.words.split("\n")[0]], one) for one in found if numbers.keys() >= set(one.words.split("\n"))]
    return sorted(held, key=lambda pair: (pair[0], pair[1].text))


def unread_lines(store: Store, file: RuleFile) -> list[int]:
    """Their positions, from 0."""
    read = store.cached(Readings).lines_read(file.id)
    return [position for position, line in enumerate(file.lines) if line.strip() and digest(line) not in read]


def room_for(size: Size) -> int:
    return min(size.tokens // 2, TOKENS_A_PROMPT * size.prompts)


def next_task(store: Store, files: Sequence[RuleFile], size: Size) -> Task | None:
    """The first unread lines of these files of one project, as many as fit."""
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
        shown += [f"  {indented(chr(10).join(lines))}", *(f"Already known: {text}" for text in known), ""]
    if not passages:
        return None
    return Task(kind="files", project_id=files[0].project_id, material="\n".join(shown), passages=passages)


def _fitting(lines: Sequence[str], room: int) -> Iterator[str]:
    """One at least."""
    for line in lines:
        yield line
        if (room := room - context_budget.tokens(line)) <= 0:
            return
