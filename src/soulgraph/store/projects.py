"""Which stored project a place or a name means."""

import threading
from dataclasses import replace
from pathlib import PurePosixPath

from soulgraph.config.errors import NotFound, SoulgraphError
from soulgraph.graph import projects
from soulgraph.graph.connection import Graph
from soulgraph.graph.model import Place, Project, make_id
from soulgraph.graph.nodes import storable

_HOME_DEPTH = 3  # /home/name: a session once started there must not swallow everything beneath it


def _aliases(place: Place) -> list[str]:
    paths = [f"path:{place.path}"] if place.path else []
    return [storable(alias) for alias in paths + [f"remote:{remote}" for remote in place.remotes]]


class Projects:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._lock = threading.RLock()
        self.reload()

    def reload(self) -> None:
        self._by_id = {project.id: project for project in projects.load(self._graph)}
        self._by_alias = {alias: project.id for project in self.all() for alias in project.aliases}

    def all(self) -> list[Project]:
        return list(self._by_id.values())

    def get(self, project_id: str) -> Project | None:
        return self._by_id.get(project_id)

    def named(self, reference: str) -> Project:
        """The project with this id or name."""
        found = self.get(reference) or self._only([p for p in self.all() if p.name == reference])
        if not found:
            raise NotFound(f"No project is called {reference[:80]!r}. `soulgraph projects` lists them.")
        return found

    def id_of(self, reference: str | None) -> str | None:
        """For an optional `--project`."""
        return None if reference is None else self.named(reference).id

    def id_at(self, place: Place | None) -> str | None:
        """For a hook's or an agent's folder, which may be in no known project."""
        project = self.find(place) if place else None
        return project.id if project else None

    def isolated(self) -> set[str]:
        return {project.id for project in self.all() if project.isolated}

    def find(self, place: Place) -> Project | None:
        """The project that this place belongs to, if it has been seen before."""
        for alias in _aliases(place):
            if alias in self._by_alias:
                return self.get(self._by_alias[alias])
        if place.path and not place.is_root and (outer := self._enclosing(place.path, place)):
            return outer
        if not _aliases(place) and place.name in self._by_id:  # a file gives an id where a name fits two projects
            return self.get(place.name)
        namesakes = [project for project in self.all() if project.name == storable(place.name)]
        if not place.is_root and "worktrees/" in (place.path or "") and len(namesakes) == 1:
            return namesakes[0]  # a removed worktree, which only its name ties to its repository
        unplaced = [project for project in namesakes if not project.aliases]
        return self._only(unplaced if unplaced or _aliases(place) else namesakes)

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
            aliases = _aliases(place)
            found = self.find(place)
            project = found or Project(make_id("project", *aliases[-1:] or [place.name]), storable(place.name))
            unseen = tuple(alias for alias in aliases if alias not in self._by_alias)
            if unseen or not found:
                project = replace(project, aliases=project.aliases + unseen)
                self.save(project)
            return project

    def save(self, project: Project) -> None:
        with self._lock:
            projects.write(self._graph, project)
            self._by_id[project.id] = project
            self._by_alias |= dict.fromkeys(project.aliases, project.id)

    @staticmethod
    def _only(found: list[Project]) -> Project | None:
        if len(found) > 1:
            listed = ", ".join(f"{project.id} ({', '.join(project.paths[:1]) or 'no folder'})" for project in found)
            raise SoulgraphError(f"{len(found)} projects are called {found[0].name!r}. Use one of their ids: {listed}.")
        return found[0] if found else None
