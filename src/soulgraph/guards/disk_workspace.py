"""The `Workspace` for a live tool call, which reads the checkouts on this device."""

import os
from dataclasses import dataclass

from soulgraph.core.messages import Place
from soulgraph.core.places import branch_of, locate
from soulgraph.guards.parsed_call import Workspace

_LARGEST_FILE = 1024 * 1024


@dataclass(frozen=True)
class DiskWorkspace(Workspace):
    """A workspace that recognises every worktree of the project and resolves symbolic links."""

    project: str | None = None  # the path of its main checkout

    @staticmethod
    def at(place: Place | None) -> "DiskWorkspace":
        """Return the workspace of the place's repository or, for a submodule, of the repository that contains it."""
        nesting = place.nesting if place else []
        return DiskWorkspace.of(next((one.path for one in nesting if not one.is_submodule), None))

    @staticmethod
    def of(path: str | None) -> "DiskWorkspace":
        return DiskWorkspace([path] if path else [], home=os.path.expanduser("~"), project=path)

    def __post_init__(self) -> None:
        # A cache, since many guards ask about the same path. It is set through `__dict__` because the class is frozen.
        self.__dict__["_inside"] = {}

    def inside(self, path: str) -> str | None:
        known: dict[str, str | None] = self.__dict__["_inside"]
        if path not in known:
            known[path] = self._find(path.replace("\0", ""))
        return known[path]

    def _find(self, path: str) -> str | None:
        folder = real = os.path.realpath(path)
        while folder != "/" and not os.path.exists(os.path.join(folder, ".git")):
            folder = os.path.dirname(folder)
        place, below = locate(folder), real[len(folder) :]
        if folder != "/" and place.path == self.project:
            return below.lstrip("/")
        # In a repository nested in the project, prefix the path with that repository's position in the project.
        if place.path and any(outer.path == self.project for outer in place.nesting[1:]):
            above, name = os.path.split(place.path)
            if above != real and (start := self.inside(above)) is not None:
                return f"{start}/{name}{below}".lstrip("/")
        found = super().inside(path)
        return super().inside(real) if found is None else found

    def branch_at(self, folder: str) -> str | None:
        return branch_of(folder)

    def read(self, path: str) -> str:
        if not os.path.isfile(path):
            return ""
        try:
            with open(path, encoding="utf-8", errors="replace") as file:
                return file.read(_LARGEST_FILE)
        except OSError:
            return ""
