"""Works out how `soulgraph share` changes a checkout, and carries that out."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from soulgraph.core.errors import SoulgraphError
from soulgraph.core.guard_form import from_yaml
from soulgraph.core.paths import write_atomically
from soulgraph.ingest.redact import redact
from soulgraph.protocol.results.guards import ShareableRule
from soulgraph.teams import FOLDER, block, rule_folder, rule_format
from soulgraph.teams.rule_format import BrokenRule, SharedRule
from soulgraph.teams.sending import sealed, source_of, unchanged_source

_SLUG_WORDS, _LONGEST_SLUG = 6, 48
# Someone's home folder: /home/kim, /Users/kim or C:\Users\kim. Not src/home/page.tsx.
_HOME_FOLDER = r"(?<![\w.*~/-])(?:/home/|/Users/|[A-Za-z]:\\+Users\\+)[\w.-]+"


class Change(NamedTuple):
    """A change to one file. None stands for no file."""

    file: str  # from the checkout's root
    before: bytes | None
    after: bytes | None

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "update"

    def diff(self) -> str:
        old, new = ((side or b"").decode(errors="replace").splitlines() for side in (self.before, self.after))
        old_name = "/dev/null" if self.before is None else f"a/{self.file}"
        new_name = "/dev/null" if self.after is None else f"b/{self.file}"
        return "\n".join(difflib.unified_diff(old, new, old_name, new_name, lineterm=""))


class Plan:
    """The shared rules of a checkout as they will be. Nothing is written until `apply`."""

    def __init__(self, root: Path, *, allows_private_paths: bool) -> None:
        self._root, self._allows_private_paths = root, allows_private_paths
        self._before, self.problems = rule_folder.read(root)
        if stopping := next((problem for problem in self.problems if problem.file == FOLDER), None):
            raise SoulgraphError(str(stopping))
        self.rules = dict(self._before)
        self._removed: set[str] = set()
        self.left_alone: list[str] = []  # instruction files that are links to somewhere they should not be followed

    @property
    def sources(self) -> list[str]:
        """The principles that the files were written from."""
        return [source_of(rule) for rule in self.rules.values() if rule.source]

    @property
    def files(self) -> list[str]:
        """Every file of a rule, broken or not."""
        return [*self.rules, *(problem.file for problem in self.problems)]

    def file_of(self, own: ShareableRule) -> str | None:
        """Return the file that has this principle, if it is shared."""
        if own["file"]:
            return own["file"] if own["file"] in self.files else None
        by_source = (file for file, rule in self.rules.items() if source_of(rule) == own["source"])
        words = own["text"], own["directory"]
        same = (file for file, rule in self.rules.items() if (rule.text, rule.directory) == words)
        return next(by_source, None) or next(same, None)

    def follow(self, principles: Iterable[ShareableRule]) -> None:
        """Bring the person's own files up to date with their principles, but none that someone else has changed."""
        by_source = {own["source"]: own for own in principles}
        for file, rule in list(self.rules.items()):
            if own := by_source.get(unchanged_source(rule) or ""):
                if own["has_ended"]:
                    self.remove(file)
                elif not own["obstacle"]:
                    self._write(file, own)

    def add(self, own: ShareableRule) -> None:
        if own["obstacle"]:
            raise SoulgraphError(f"{own['id']} cannot be shared. {own['obstacle']}")
        self._write(self.file_of(own) or self._new_file(own["text"]), own)

    def remove(self, file: str) -> None:
        self.rules.pop(file, None)
        self.problems = [problem for problem in self.problems if problem.file != file]
        self._removed.add(file)

    def _write(self, file: str, own: ShareableRule) -> None:
        if file in self.files and file not in self.rules:
            raise SoulgraphError(f"{file} is broken. Mend it, or remove it with `soulgraph share --remove {file}`.")
        old = self.rules.get(file) or SharedRule("")
        guard = from_yaml(own["guard"]) if own["guard"] else None
        # Lifting a guard for oneself, or not accepting a colleague's, does not take it from the team.
        if not guard and (own["is_lifted"] or (old.text == own["text"] and unchanged_source(old) != own["source"])):
            guard = old.guard
        quotes = [f"> {self._home_folders().sub('~', quote)}" for quote in own["quotes"]]
        notes = "\n\n".join(filter(None, [old.notes, *(quote for quote in quotes if quote not in old.notes)]))
        rule = old._replace(text=own["text"], directory=own["directory"], guard=guard, notes=notes)
        if not own["file"] and (not old.text or source_of(old) == own["source"]):
            rule = rule._replace(source=sealed(own["source"], rule))
        if rule != old:
            self._check(own["id"], rule)
            self.rules[file] = rule

    def _check(self, principle_id: str, rule: SharedRule) -> None:
        """Raise if the rule would give something away, or if a colleague could not read its file."""
        advice = f"Change it with `soulgraph principles edit {principle_id}` or `soulgraph guards edit {principle_id}`"
        written = "\n".join([rule.text, rule.directory, rule.guard_yaml])
        if redact(written) != written:
            raise SoulgraphError(f"{principle_id} or its guard seems to hold a secret. {advice}.")
        if not self._allows_private_paths and (found := self._home_folders().search(written)):
            raise SoulgraphError(f"{principle_id} names the folder {found[0]}. {advice}, or add --private-paths.")
        try:
            if rule_format.parse(rule_format.render(rule)) != rule:
                raise BrokenRule(0, "Its text would be read as a title.")
        except BrokenRule as error:
            raise SoulgraphError(f"{principle_id} cannot be written as a file. {error.message} {advice}.") from None

    def _home_folders(self) -> re.Pattern[str]:
        """A pattern for the paths that belong to this machine: any home folder, and this checkout."""
        own = (rf"(?<![\w.*~/-]){re.escape(str(one))}(?![\w.-])" for one in (Path.home(), self._root) if one.name)
        return re.compile("|".join([*own, _HOME_FOLDER]))

    def _new_file(self, text: str) -> str:
        words = re.findall(r"[^\W_]+", self._home_folders().sub("", text).lower().replace("'", ""))
        slug = "-".join(words[:_SLUG_WORDS])[:_LONGEST_SLUG].strip("-") or "rule"
        taken = {file.lower() for file in (*self.files, *self._removed, f"{FOLDER}/readme.md")}
        names = (f"{FOLDER}/{slug}{f'-{number}' if number > 1 else ''}.md" for number in range(1, len(taken) + 2))
        return next(name for name in names if name not in taken)

    def changes(self) -> list[Change]:
        if len(self.files) > rule_folder.MOST_FILES:
            raise SoulgraphError(f"A repository can share {rule_folder.MOST_FILES} rules. Remove some first.")
        written = [file for file, rule in self.rules.items() if rule != self._before.get(file)]
        found = [Change(file, self._content(file), rule_format.render(self.rules[file]).encode()) for file in written]
        found += [Change(file, self._content(file), None) for file in self._removed - self.rules.keys()]
        return [change for change in (*sorted(found), *self._blocks()) if change.before != change.after]

    def _blocks(self) -> Iterator[Change]:
        names = {name: block.real_name(self._root, name) for name in block.files_for(self._root)}
        self.left_alone = [name for name, real in names.items() if not real]
        for file in dict.fromkeys(filter(None, names.values())):
            before = self._content(file)
            yield Change(file, before, block.updated(file, before, (self.rules[one] for one in sorted(self.rules))))

    def _content(self, file: str) -> bytes | None:
        path = self._root / file
        try:
            return os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise SoulgraphError(f"{file} cannot be read: {error.strerror}. Put that right, then try again.") from None

    def apply(self, changes: list[Change]) -> None:
        for change in changes:
            if self._content(change.file) != change.before:
                raise SoulgraphError(f"{change.file} has changed since the preview. Nothing was written; try again.")
        for change in changes:
            path = self._root / change.file
            try:
                if change.after is None:
                    path.unlink()
                elif change.before is None:
                    path.parent.mkdir(exist_ok=True)
                    path.write_bytes(change.after)
                else:
                    write_atomically(path, change.after, path.stat().st_mode & 0o777)
            except OSError as error:
                advice = "Put that right, then run the command again."
                raise SoulgraphError(f"{change.file} cannot be written: {error.strerror}. {advice}") from None
        if self._removed and not os.listdir(self._root / FOLDER):
            (self._root / FOLDER).rmdir()
