"""What a device has found out from git about the things that have left a repository."""

from dataclasses import dataclass, field

from soulgraph.core.ids import make_id


@dataclass(frozen=True, slots=True)
class Survey:
    """The names that one checkout once had, and no longer has at the commit `head`.

    A name is a code identifier, a command such as "make deploy", an ending of a file's path, or a whole path after a
    slash. Each is given only by its `name_key`, since removed code may hold secrets.
    """

    head: str = ""
    since: float = 0  # earlier commits were not looked at
    left: dict[str, int] = field(default_factory=dict)  # when each name left
    renamed: dict[str, str] = field(default_factory=dict)  # for those that are renamed files: the path at `head`


def name_key(name: str) -> str:
    return make_id("name", name)


def path_key(path: str) -> str:
    """The key of exactly this path, and not of the longer ones that end in it."""
    return name_key(f"/{path}")
