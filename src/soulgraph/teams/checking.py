"""Applies the shared `path` and `text` guards to the files of a diff."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import re2
from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from soulgraph.core.encoding import storable
from soulgraph.core.guard_form import Form
from soulgraph.teams import FOLDER, block
from soulgraph.teams.diffs import FileChange
from soulgraph.teams.rule_format import SharedRule
from soulgraph.text.guard_patterns import added_matches, applies_to, relative_to


class Breach(NamedTuple):
    file: str
    line: int
    rule: str
    source: str  # the rule's file
    ask: bool  # a live guard would ask the person, and not deny


def checked(rules: Mapping[str, SharedRule]) -> dict[str, Form]:
    """Return the guards that a diff can break, by the file of their rule."""
    guards = {source: rule.guard for source, rule in rules.items() if rule.guard and rule.is_checked}
    return {source: guard for source, guard in guards.items() if guard.path or guard.text}


def breaches(rules: Mapping[str, SharedRule], changes: Sequence[FileChange]) -> list[Breach]:
    guards = checked(rules)
    found = {
        Breach(path, line, rules[source].text, source, guards[source].ask)
        for find in (_changed_paths, _added_texts)
        for source, path, line in find(rules, guards, changes)
    }
    return sorted(found)


type _Found = Iterator[tuple[str, str, int]]  # the rule's file, the changed file, and a line of that


def _changed_paths(
    rules: Mapping[str, SharedRule], guards: Mapping[str, Form], changes: Sequence[FileChange]
) -> _Found:
    positive = [(source, one) for source, guard in guards.items() for one in guard.path if not one.startswith("!")]
    patterns = [(source, regex) for source, one in positive if (regex := GitIgnoreSpecPattern.pattern_to_regex(one)[0])]
    matching = _matcher([str(regex) for _, regex in patterns])
    directories = {"", *(rules[source].directory for source, _ in patterns)}
    for change in changes:
        for path in change.paths:
            names = filter(None, (relative_to(directory, path) for directory in directories))
            for source in {patterns[number][0] for name in names for number in matching(name)}:
                if applies_to(guards[source], rules[source].directory, guards[source].path, path):
                    yield source, path, change.first_line if path == change.new_path else 1


def _added_texts(rules: Mapping[str, SharedRule], guards: Mapping[str, Form], changes: Sequence[FileChange]) -> _Found:
    patterns = [(source, pattern) for source, guard in guards.items() for pattern in guard.text]
    matching = _matcher([f"(?m){pattern}" for _, pattern in patterns])
    for change in changes:
        path = change.new_path
        if not patterns or not path or path.startswith(f"{FOLDER}/"):  # a rule may name what it forbids
            continue
        for source, pattern in (patterns[number] for number in matching(change.new)):
            guard = guards[source]
            if applies_to(guard, rules[source].directory, guard.files, path):
                old, new = block.blanked(change.old), block.blanked(change.new)  # and so may its line in the block
                if starts := added_matches(pattern, path, old, new, guard.code_only):
                    yield from ((source, path, line) for line in _lines_to_report(change, new, starts))


def _matcher(patterns: Sequence[str]) -> Callable[[str], Sequence[int]]:
    """Return a function that tells, in one pass over a text, which of the patterns may match it.

    Most files break no guard, and this spares trying each guard on each of them.
    """
    options, every = re2.Options(), range(len(patterns))
    options.log_errors = False
    together = re2.Set.SearchSet(options)
    try:
        for pattern in patterns:
            together.Add(pattern)
        together.Add(r"\z")  # always matches, so no match at all means that RE2 ran out of memory
        together.Compile()
    except re2.error:  # they are too large for one automaton
        return lambda _: every
    return lambda text: [number for number in together.Match(storable(text)) or every if number in every]


def _lines_to_report(change: FileChange, new: str, starts: Sequence[int]) -> list[int]:
    """Return the numbers of the matching lines that are new, or else of those that were added, or else of the first."""
    lines, numbers, before = new.split("\n"), list(change.new_lines()), set(map(str.strip, change.old.split("\n")))
    ends = list(accumulate(len(line) + 1 for line in lines))
    matching = [min(bisect_right(ends, start), len(numbers) - 1) for start in starts]
    added = [position for position in matching if numbers[position][1]]
    fresh = [position for position in added if lines[position].strip() not in before]
    return [numbers[position][0] for position in fresh or added or matching[:1]]
