"""Extraction of entities from a text: files, packages, commands, services, errors and concepts."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from soulgraph.core.ids import make_id
from soulgraph.text import catalogue
from soulgraph.text.clipping import one_line

MOST = 6  # an episode that names more is a listing, and each mention is an edge to store and to load at start-up
READ = 3000  # characters; the rest of a long message is mostly code and logs

_SUFFIXES = (
    "py|pyi|ts|tsx|js|jsx|mjs|cjs|vue|svelte|go|rs|java|kt|swift|rb|php|cs|cpp|cc|c|h|hpp|ex|exs|scala|dart|lua|sh|sql"
    "|html|css|scss|md|mdx|rst|json|ya?ml|toml|ini|cfg|xml|proto|tf|lock|mod|gradle|ipynb"
)
_SUFFIX = re.compile(rf"\.(?:{_SUFFIXES})\b(?!\.\w|\()")  # ".py"
_STEM = re.compile(r"[\w-]{1,60}(?:\.[\w-]{1,20}){0,2}\Z", re.ASCII)  # "user.test"
_ERROR = re.compile(  # "KeyError"
    r"\b(?:[A-Z][A-Za-z]{2,40}(?:Error|Exception)|E(?:CONN|NO|ACC|ADDR|PERM|PIPE|TIME|EXIST|MFILE)[A-Z]*|TS\d{4})\b"
)
_INSTALL = re.compile(  # "uv add httpx"
    r"\b(?:(?:pip3?|npm|pnpm|gem|brew|apt|conda) install|(?:uv|yarn|pnpm|bun|cargo|poetry) add|go get)"
    r"(?: -{1,2}[\w-]+)* (@?[a-z][\w./-]{1,60}\w)(?=[`@=<>\[\n]| -|\Z)"
)
_COMMAND = re.compile(  # "`npm run build`"
    r"`((?:git|gh|npm|pnpm|yarn|bun|uv|pip|poetry|cargo|go|make|just|mise|docker|kubectl|helm|terraform|dotnet|mvn"
    r"|rake)"
    r"(?: run| compose| pr)? [a-z][\w:-]{1,30})[ `]"
)
_SERVICE = re.compile(  # "the billing service"
    r"\b(?:(?:the|our) ([a-z]{3,20}) (?:micro)?service|([a-z]{3,20})[-_](?:service|svc))\b"
    r"|\b([A-Z][a-z]{2,20})Service\b"
)
_NO_NAME = frozenset(
    ("same", "new", "old", "other", "whole", "first", "second", "existing", "external", "real", "self", "actual", "own")
)
_IDENTIFIER = re.compile(r"`((?:[A-Z][a-z0-9]+){2,5}|--[a-z]+(?:-[a-z]+)+|[A-Z]{2,}(?:_[A-Z]+)+)`")  # "`--dry-run`"


class Entity(NamedTuple):
    name: str
    type: str  # File, Package, Command, Service, Error or Concept

    @property
    def key(self) -> str:
        """The name without case, spaces, hyphens or underscores."""
        return re.sub(r"[\s_-]+", "", self.name.casefold()) or self.name

    @property
    def id(self) -> str:
        return make_id("entity", self.key)


def named(name: str) -> Entity:
    """The entity that a person means by this name."""
    name = one_line(name.strip("`'\" "))
    tools, (topics, rest) = catalogue.tools(name, expected=True), catalogue.topics(name)
    if len(tools) == 1 and len(name.split()) <= len(tools[0].name.split()):
        return Entity(tools[0].name, "Package")
    if len(topics) == 1 and not rest:
        return Entity(topics[0], "Concept")
    found = [entity for entity in _find(f"the {name}") if entity.type in ("File", "Service", "Error")]
    return found[0] if len(found) == 1 and len(name.split()) <= 2 else Entity(name, "Concept")


def entities(text: str) -> list[Entity]:
    """The entities that a text says most about."""
    found = list(_find(text[:READ]))
    by_key = {entity.key: entity for entity in reversed(found)}
    return [by_key[key] for key, _ in Counter(entity.key for entity in found).most_common(MOST)]


def _find(text: str) -> Iterator[Entity]:
    # Each pattern runs only after a cheap test, since most texts hold none of them.
    if "ervice" in text or "svc" in text:
        for match in _SERVICE.finditer(text):
            if (word := match[match.lastindex or 0].lower()) not in _NO_NAME:
                yield Entity(f"{word} service", "Service")
    yield from (Entity(tool.name, "Package") for tool in catalogue.tools(text))
    if "Error" in text or "Exception" in text or " E" in text or "TS" in text:
        yield from (Entity(name, "Error") for name in _ERROR.findall(text))
    if " install " in text or " add " in text or "go get" in text:
        for name in _INSTALL.findall(text):
            yield Entity(named(name).name if catalogue.tools(name, expected=True) else name, "Package")
    for suffix in _SUFFIX.finditer(text):
        # A file goes by its own name: people write it bare, relative and absolute, and mean the same.
        if stem := _STEM.search(text, max(0, suffix.start() - 60), suffix.start()):
            name = stem[0] + suffix[0]
            if suffix[0] != ".js" or not catalogue.tools(name):
                yield Entity(name, "File")
    if "`" in text:
        yield from (Entity(name, "Command") for name in _COMMAND.findall(text))
        yield from (Entity(name, "Concept") for name in _IDENTIFIER.findall(text))
