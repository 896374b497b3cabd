"""The project registry, which maps a place, a name or an id to a stored project.

A project is recognised by its aliases: `path:FOLDER`, `remote:HOST/OWNER/NAME`, `name:FORMER_NAME`, `id:MERGED_PROJECT`
and `checkout:MARK:BEGAN:FOLDER`.
"""

import posixpath
import threading
from collections.abc import Iterable
from dataclasses import replace
from difflib import get_close_matches
from pathlib import PurePosixPath
from typing import NamedTuple

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place, Project
from soulgraph.graph import episodes, projects
from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import storable

# The number of parts in /home/name. A project whose folder is this shallow does not take in the folders beneath it.
_HOME_DEPTH = 3


def _aliases(place: Place) -> list[str]:
    """Return the aliases for a place: its path first, then its remotes."""
    paths = [f"path:{place.path}"] if place.path else []
    return [storable(alias) for alias in paths + [f"remote:{remote}" for remote in place.remotes]]


def isolation_marks(names: Iterable[str]) -> list[str]:
    """Return the marks that `forget` leaves for an isolated project's id and aliases.

    If work in the project goes on, they make it isolated again.
    """
    return [make_id("isolated", name) for name in names]


class _Checkout(NamedTuple):
    """Where a repository has been seen. `Place` explains the fields."""

    mark: str
    began: str
    path: str


def _checkouts(project: Project) -> list[_Checkout]:
    """Return the folders where the project's repositories have been seen, oldest first."""
    return [_Checkout(*alias.split(":", 2)) for alias in project.aliases_of_kind("checkout")]


def _is_replaced_at(project: Project, place: Place) -> bool:
    """Whether another repository now stands in a folder where this project's was."""
    seen = _checkouts(project)
    here = [one for one in seen if one.path == storable(place.path or "")]
    latest = {one.mark: one.path for one in seen}
    # A restored backup has another mark than the original, but it began in the same way.
    is_restored = any(one.began == place.began and latest[one.mark] == one.path for one in here)
    return bool(place.mark and here) and not is_restored


def _moved(project: Project, place: Place) -> Project:
    """Return the project after a move to this place. It has no remote, so it takes the new folder's name."""
    name = storable(place.name)
    aliases = [*_aliases(place), *project.aliases]
    if name != project.name:
        aliases.append(f"name:{project.name}")
    return replace(project, name=name, aliases=tuple(dict.fromkeys(aliases)))


class Projects:
    """All stored projects, in memory, with look-ups by id, name and place. Changes go to the graph first."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lock = threading.RLock()
        self.reload()

    def reload(self) -> None:
        with self._lock:
            self._build_tables(projects.load(self._graph))

    def _build_tables(self, stored: list[Project]) -> None:
        """Build the look-up tables. Readers take no lock, so each table is replaced and never changed in place."""
        merged: set[str] = set()
        for project in stored:
            if project.id not in merged:  # an export may hold the same merge the other way round
                merged.update(project.aliases_of_kind("id"))
        self.being_merged = [project for project in stored if project.id in merged]  # see `store.merging`
        remaining = [project for project in stored if project.id not in merged]
        self._by_id = {project.id: project for project in remaining}
        self._by_alias = {alias: project.id for project in remaining for alias in project.aliases}
        self._by_mark = {one.mark: project.id for project in remaining for one in _checkouts(project)}

    def all(self) -> list[Project]:
        return list(self._by_id.values())

    def get(self, project_id: str) -> Project | None:
        """The project with this id, or the one that it was merged into."""
        return self._by_id.get(self._by_alias.get(f"id:{project_id}", project_id))

    def named(self, reference: str) -> Project:
        """The project with this id or name."""
        found = self.get(reference) or self._only(self._with_name(reference))
        if not found:
            # An agent may read this error, so it names no isolated project.
            alike = get_close_matches(reference[:80], [one.name for one in self.all() if not one.isolated], n=1)
            advice = f"Did you mean {alike[0]!r}?" if alike else "`soulgraph projects` lists them."
            raise NotFound(f"No project is called {reference[:80]!r}. {advice}")
        return found

    def _with_name(self, name: str) -> list[Project]:
        """The projects that have this name, or else those that had it."""
        return [p for p in self.all() if p.name == name] or [p for p in self.all() if name in p.aliases_of_kind("name")]

    def id_of(self, reference: str | None) -> str | None:
        """Return the id of the project with this id or name, or None for None, as for an optional `--project`."""
        return None if reference is None else self.named(reference).id

    def id_at(self, place: Place | None) -> str | None:
        """Return the id of the project that this place belongs to, or None if it is in no known project."""
        project = self.find(place) if place else None
        return project.id if project else None

    def isolated(self) -> set[str]:
        """Return the ids of the isolated projects, and of those being merged into them.

        An item keeps its old project's id until the merge has reached it.
        """
        found = {project.id for project in self.all() if project.isolated}
        return found | {old.id for old in self.being_merged if (new := self.get(old.id)) and new.isolated}

    def find(self, place: Place) -> Project | None:
        """The project that this place belongs to, if it has been seen before."""
        place = self.owner(place)
        if known := self._known(place):
            return known
        if place.path and not place.is_root and (outer := self._enclosing(place.path, place)):
            return outer
        if not _aliases(place):  # only a name is known. An imported file gives an id instead if the name is ambiguous
            called = self._with_name(storable(place.name))
            return self.get(place.name) or self._only([one for one in called if not one.aliases] or called)
        namesakes = [project for project in self.all() if project.name == storable(place.name)]
        if not place.is_root and "worktrees/" in (place.path or "") and len(namesakes) == 1:
            return namesakes[0]  # a removed worktree, which only its name ties to its repository
        # A project of this name that has no folder or remote yet.
        return self._only([one for one in namesakes if all(a.startswith(("id:", "name:")) for a in one.aliases)])

    def owner(self, place: Place) -> Place:
        """Return the repository that a place counts as.

        A submodule counts as the repository around it, unless it is known as a project of its own.
        """
        return next((one for one in place.nesting if not one.is_submodule or self._known(one)), place)

    def around(self, place: Place | None) -> list[tuple[Place, Project]]:
        """Return the projects whose rules hold in a place, each with its repository, from the innermost outwards."""
        owners = dict.fromkeys(map(self.owner, place.nesting if place else ()))
        return [(one, project) for one in owners if (project := self.find(one))]

    def former_paths(self, place: Place) -> list[str]:
        """The other folders where this very repository has been seen."""
        project = self._by_id.get(self._by_mark.get(place.mark, ""))
        seen = _checkouts(project) if project else []
        return list(dict.fromkeys(one.path for one in seen if one.mark == place.mark and one.path != place.path))

    def _known(self, place: Place) -> Project | None:
        """Return the project that has this place's repository mark, folder or remote."""
        if place.mark in self._by_mark:
            return self.get(self._by_mark[place.mark])
        for alias in _aliases(place):
            project = self.get(self._by_alias.get(alias, ""))
            if project and not (alias.startswith("path:") and _is_replaced_at(project, place)):
                return project
        return None

    def _enclosing(self, path: str, place: Place) -> Project | None:
        """The project that a folder lies in, for a folder that git says nothing about."""
        parts = PurePosixPath(path).parts
        parents = (posixpath.join(*parts[:depth]) for depth in range(len(parts) - 1, _HOME_DEPTH, -1))
        alias = next((f"path:{parent}" for parent in parents if f"path:{parent}" in self._by_alias), None)
        if not alias:
            return None
        project = self._by_id[self._by_alias[alias]]
        if any(other.startswith("remote:") for other in project.aliases):
            return None if place.remotes else project
        # A folder that holds other projects, such as ~/work, is not the project of all that lies in it.
        beneath = (other for other in self.all() if any(one.startswith(f"{alias}/") for one in other.aliases))
        return project if all(other.id == project.id for other in beneath) else None

    def resolve(self, place: Place) -> Project:
        """Like `find`, but creates the project or adds the place to its aliases."""
        with self._lock:
            place = self.owner(place)
            project = self.find(place) or self._new(place)
            if place.mark:
                project = self._with_checkout(project, place)
            unseen = (alias for alias in _aliases(place) if alias not in self._by_alias)
            project = replace(project, aliases=tuple(dict.fromkeys((*project.aliases, *unseen))))
            if project != self.get(project.id):
                self.save(project)
            return project

    def _new(self, place: Place) -> Project:
        aliases = _aliases(place)
        project_id = make_id("project", aliases[-1] if aliases else place.name)
        if self.get(project_id):  # the id is taken by the repository that was in this folder before
            project_id = make_id(project_id, place.mark)
        # Isolation is inherited from the folder's previous project: the person may only have run `git init` again.
        before = self.get(self._by_alias.get(aliases[0], "")) if aliases else None
        was_isolated = bool(episodes.existing_ids(self._graph, isolation_marks([project_id, *aliases]), "Forgotten"))
        return Project(project_id, storable(place.name), isolated=was_isolated or bool(before and before.isolated))

    def _with_checkout(self, project: Project, place: Place) -> Project:
        """Return the project with this place as its latest checkout, and take the folder from any other project."""
        path, checkout = _aliases(place)[0], storable(f"checkout:{place.mark}:{place.began}:{place.path}")
        if (before := self.get(self._by_alias.get(path, ""))) and before.id != project.id:
            self.save(replace(before, aliases=tuple(alias for alias in before.aliases if alias != path)))
        last = next((one for one in reversed(_checkouts(project)) if one.mark == place.mark), None)
        if last == _Checkout(place.mark, place.began, storable(place.path or "")):
            return project
        if last and last.path != place.path and not place.remotes:
            project = _moved(project, place)
        return replace(project, aliases=(*(alias for alias in project.aliases if alias != checkout), checkout))

    def save(self, project: Project) -> None:
        with self._lock:
            projects.write(self._graph, project)
            self._build_tables([*self.being_merged, *(self._by_id | {project.id: project}).values()])

    def join(self, source_id: str, target_id: str) -> None:
        """Commit a merge: the source's id, name and aliases then lead to the target. `store.merging` moves the data."""
        with self._lock:
            source, target = self._by_id[source_id], self._by_id[target_id]
            aliases = dict.fromkeys((*target.aliases, *source.aliases, f"id:{source.id}", f"name:{source.name}"))
            self.save(replace(target, aliases=tuple(aliases), isolated=source.isolated or target.isolated))

    @staticmethod
    def _only(found: list[Project]) -> Project | None:
        """Return the one project in the list, or None if it is empty. Raises if there are several."""
        if len(found) > 1:
            listed = ", ".join(f"{project.id} ({', '.join(project.paths[:1]) or 'no folder'})" for project in found)
            raise SoulgraphError(f"{len(found)} projects are called {found[0].name!r}. Use one of their ids: {listed}.")
        return found[0] if found else None
