"""Which stored project a place or a name means."""

import threading
from dataclasses import replace
from pathlib import PurePosixPath

from soulgraph.config.errors import NotFound, SoulgraphError
from soulgraph.graph import projects
from soulgraph.graph.connection import Graph
from soulgraph.graph.model import Place, Project, make_id
from soulgraph.graph.nodes import storable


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

    def find(self, place: Place) -> Project | None:
        """The project that this place belongs to, if it has been seen before."""
        for alias in _aliases(place):
            if alias in self._by_alias:
                return self.get(self._by_alias[alias])
        if place.path and not place.is_root:
            for parent in PurePosixPath(place.path).parents:
                # A session once started in a home folder must not swallow everything beneath it.
                if len(parent.parts) > 3 and f"path:{parent}" in self._by_alias:
                    return self.get(self._by_alias[f"path:{parent}"])
        namesakes = [project for project in self.all() if project.name == storable(place.name)]
        unplaced = [project for project in namesakes if not project.aliases]
        return self._only(unplaced if unplaced or _aliases(place) else namesakes)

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
