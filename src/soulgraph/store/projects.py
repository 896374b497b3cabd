"""Which stored project a place or a name means."""

import threading
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from soulgraph.core.errors import NotFound, SoulgraphError
from soulgraph.core.ids import make_id
from soulgraph.core.messages import Place, Project
from soulgraph.graph import episodes, projects
from soulgraph.graph.connection import Graph
from soulgraph.graph.nodes import storable

_HOME_DEPTH = 3  # /home/name: a session once started there must not swallow everything beneath it


def _aliases(place: Place) -> list[str]:
    paths = [f"path:{place.path}"] if place.path else []
    return [storable(alias) for alias in paths + [f"remote:{remote}" for remote in place.remotes]]


def isolation_marks(names: Iterable[str]) -> list[str]:
    """What `forget` leaves of an isolated project's id and aliases, so that it is isolated again if work goes on."""
    return [make_id("isolated", name) for name in names]


class _Checkout(NamedTuple):
    """Where a repository has been seen. `Place` explains the fields."""

    mark: str
    began: str
    path: str


def _checkouts(project: Project) -> list[_Checkout]:
    """Oldest first."""
    return [_Checkout(*alias.split(":", 2)) for alias in project.known_by("checkout")]


def _has_left(project: Project, place: Place) -> bool:
    """Whether another repository now stands in a folder where this project's was."""
    seen = _checkouts(project)
    here = [one for one in seen if one.path == storable(place.path or "")]
    latest = {one.mark: one.path for one in seen}
    # A restored backup has another mark than the original, but it began in the same way.
    is_restored = any(one.began == place.began and latest[one.mark] == one.path for one in here)
    return bool(place.mark and here) and not is_restored


def _moved(project: Project, place: Place) -> Project:
    """With no remote, a project is known by its folder, so it takes that folder's new name."""
    name, former = storable(place.name), f"name:{project.name}"
    aliases = (*_aliases(place), *project.aliases, *[former] * (name != project.name))
    return replace(project, name=name, aliases=tuple(dict.fromkeys(aliases)))


class Projects:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lock = threading.RLock()
        self.reload()

    def reload(self) -> None:
        with self._lock:
            self._index(projects.load(self._graph))

    def _index(self, stored: list[Project]) -> None:
        """Readers take no lock, so the tables are replaced and never changed."""
        merged: set[str] = set()
        for project in stored:
            if project.id not in merged:  # an export may hold the same merge the other way round
                merged.update(project.known_by("id"))
        self.being_merged = [project for project in stored if project.id in merged]  # see `store.merging`
        standing = [project for project in stored if project.id not in merged]
        self._by_id = {project.id: project for project in standing}
        self._by_alias = {alias: project.id for project in standing for alias in project.aliases}
        self._by_mark = {one.mark: project.id for project in standing for one in _checkouts(project)}

    def all(self) -> list[Project]:
        return list(self._by_id.values())

    def get(self, project_id: str) -> Project | None:
        """The project with this id, or the one that it was merged into."""
        return self._by_id.get(self._by_alias.get(f"id:{project_id}", project_id))

    def named(self, reference: str) -> Project:
        """The project with this id or name."""
        found = self.get(reference) or self._only(self._called(reference))
        if not found:
            raise NotFound(f"No project is called {reference[:80]!r}. `soulgraph projects` lists them.")
        return found

    def _called(self, name: str) -> list[Project]:
        """The projects that have this name, or else those that had it."""
        return [p for p in self.all() if p.name == name] or [p for p in self.all() if name in p.known_by("name")]

    def id_of(self, reference: str | None) -> str | None:
        """For an optional `--project`."""
        return None if reference is None else self.named(reference).id

    def id_at(self, place: Place | None) -> str | None:
        """For a hook's or an agent's folder, which may be in no known project."""
        project = self.find(place) if place else None
        return project.id if project else None

    def isolated(self) -> set[str]:
        """With the ids of the projects merged into them, which an item keeps until the merge has reached it."""
        found = {project.id for project in self.all() if project.isolated}
        return found | {old.id for old in self.being_merged if (new := self.get(old.id)) and new.isolated}

    def find(self, place: Place) -> Project | None:
        """The project that this place belongs to, if it has been seen before."""
        place = self.owner(place)
        if known := self._known(place):
            return known
        if place.path and not place.is_root and (outer := self._enclosing(place.path, place)):
            return outer
        if not _aliases(place):  # a file gives an id where a name fits two projects
            called = self._called(storable(place.name))
            return self.get(place.name) or self._only([one for one in called if not one.aliases] or called)
        namesakes = [project for project in self.all() if project.name == storable(place.name)]
        if not place.is_root and "worktrees/" in (place.path or "") and len(namesakes) == 1:
            return namesakes[0]  # a removed worktree, which only its name ties to its repository
        return self._only([one for one in namesakes if all(a.startswith(("id:", "name:")) for a in one.aliases)])

    def owner(self, place: Place) -> Place:
        """A submodule is a folder of the repository around it, unless it is known as a project of its own."""
        return next((one for one in place.nesting if not one.is_submodule or self._known(one)), place)

    def around(self, place: Place | None) -> list[tuple[Place, Project]]:
        """The projects whose rules hold in a place, each with its repository: its own, then those that it lies in."""
        owners = dict.fromkeys(map(self.owner, place.nesting if place else ()))
        return [(one, project) for one in owners if (project := self.find(one))]

    def former_paths(self, place: Place) -> list[str]:
        """The other folders where this very repository has been seen."""
        project = self._by_id.get(self._by_mark.get(place.mark, ""))
        seen = _checkouts(project) if project else []
        return list(dict.fromkeys(one.path for one in seen if one.mark == place.mark and one.path != place.path))

    def _known(self, place: Place) -> Project | None:
        if place.mark in self._by_mark:
            return self.get(self._by_mark[place.mark])
        for alias in _aliases(place):
            project = self.get(self._by_alias.get(alias, ""))
            if project and not (alias.startswith("path:") and _has_left(project, place)):
                return project
        return None

    def _enclosing(self, path: str, place: Place) -> Project | None:
        """The project that a folder lies in, for a folder that git says nothing about."""
        parents = (parent for parent in PurePosixPath(path).parents if len(parent.parts) > _HOME_DEPTH)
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
                project = self._seen(project, place)
            unseen = (alias for alias in _aliases(place) if alias not in self._by_alias)
            project = replace(project, aliases=tuple(dict.fromkeys((*project.aliases, *unseen))))
            if project != self.get(project.id):
                self.save(project)
            return project

    def _new(self, place: Place) -> Project:
        aliases = _aliases(place)
        project_id = make_id("project", *aliases[-1:] or [place.name])
        if self.get(project_id):  # it is that of the repository that was in this folder before
            project_id = make_id(project_id, place.mark)
        # The person isolated what is in this folder, and may only have run `git init` there again.
        before = self.get(self._by_alias.get(aliases[0], "")) if aliases else None
        was_isolated = bool(episodes.known(self._graph, isolation_marks([project_id, *aliases]), "Forgotten"))
        return Project(project_id, storable(place.name), isolated=was_isolated or bool(before and before.isolated))

    def _seen(self, project: Project, place: Place) -> Project:
        """The project, knowing where its repository is now. The folder stops being any other project's."""
        path, checkout = _aliases(place)[0], storable(f"checkout:{place.mark}:{place.began}:{place.path}")
        if (before := self.get(self._by_alias.get(path, ""))) and before.id != project.id:
            self.save(replace(before, aliases=tuple(alias for alias in before.aliases if alias != path)))
        last = [one for one in _checkouts(project) if one.mark == place.mark][-1:]
        if last == [(place.mark, place.began, storable(place.path or ""))]:
            return project
        if last and last[0].path != place.path and not place.remotes:
            project = _moved(project, place)
        return replace(project, aliases=(*(alias for alias in project.aliases if alias != checkout), checkout))

    def save(self, project: Project) -> None:
        with self._lock:
            projects.write(self._graph, project)
            self._index([*self.being_merged, *(self._by_id | {project.id: project}).values()])

    def join(self, source_id: str, target_id: str) -> None:
        """From now on, all that named the source names the target."""
        with self._lock:
            source, target = self._by_id[source_id], self._by_id[target_id]
            aliases = dict.fromkeys((*target.aliases, *source.aliases, f"id:{source.id}", f"name:{source.name}"))
            self.save(replace(target, aliases=tuple(aliases), isolated=source.isolated or target.isolated))

    @staticmethod
    def _only(found: list[Project]) -> Project | None:
        if len(found) > 1:
            listed = ", ".join(f"{project.id} ({', '.join(project.paths[:1]) or 'no folder'})" for project in found)
            raise SoulgraphError(f"{len(found)} projects are called {found[0].name!r}. Use one of their ids: {listed}.")
        return found[0] if found else None
