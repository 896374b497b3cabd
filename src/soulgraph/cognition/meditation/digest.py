"""Choose among a day's notes until the page is full."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from soulgraph.cognition.briefs import CitedLine
from soulgraph.cognition.meditation.notes import Note

type Sections = Mapping[str, Sequence[Note]]

# The relative share of the page that each heading gets, as long as all of them have notes left.
SHARES = {
    "Worked on": 3.5, "Decided": 2, "Reversed": 3, "Learned": 2, "Corrected": 2, "Left open": 2,
    "Against earlier days": 2,
}  # fmt: skip
CHARACTERS_PER_WORD = 9  # bounds text in scripts without spaces


def _layout(headline: str, chosen: Sections) -> list[CitedLine]:
    lines = [CitedLine(headline)]
    for heading in filter(chosen.get, SHARES):
        projects = defaultdict(list)
        for note in sorted(chosen[heading], key=lambda note: note.at):
            projects[note.project].append(note)
        for project, notes in projects.items():
            lines += [CitedLine(""), CitedLine(f"{heading} {project}:" if project else f"{heading}:")]
            previous_branch = ""
            for note in notes:
                prefix = f"({note.branch}) " if note.branch and note.branch != previous_branch else ""
                lines.append(CitedLine(f"- {prefix}{note.text}", note.cites))
                previous_branch = note.branch
    return lines


def _duplicate_keys(heading: str, note: Note) -> set[str]:
    """Return keys that duplicate notes have in common: the id of the quoted prompt, and the start of the quote."""
    if note.is_read or heading in ("Left open", "Against earlier days"):
        return {note.text}
    first = note.cites[0]
    prompt = first.sources[:1] or ([first.id] if first.role == "user" else [])
    return {note.text.partition("“")[2][:50] or note.text, *prompt}


def page(headline: str, sections: Sections, words: int) -> list[CitedLine]:
    """Lay out as many notes as fit in `words` words. A message is quoted only once, even if it was sent twice."""
    chosen: dict[str, list[Note]] = {heading: [] for heading in sections}
    queue = [
        ((rank + 0.5) / SHARES[heading], heading, note)
        for heading, notes in sections.items()
        for rank, note in enumerate(notes[: words // 8])
    ]
    used: set[str] = set()
    for _, heading, note in sorted(queue, key=lambda entry: entry[0]):
        keys = _duplicate_keys(heading, note)
        if keys & used:
            continue
        text = "\n".join(map(str, _layout(headline, {**chosen, heading: [*chosen[heading], note]})))
        if len(text.split()) <= words and len(text) <= words * CHARACTERS_PER_WORD:
            chosen[heading].append(note)
            used |= keys
    return _layout(headline, chosen)
