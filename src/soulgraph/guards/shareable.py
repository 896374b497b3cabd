"""Which principles `soulgraph share` may write into a project's repository, and with what."""

import secrets
from collections.abc import Sequence

from soulgraph.core.items import Principle
from soulgraph.graph import episodes, items
from soulgraph.guards.repository import GuardRepository
from soulgraph.protocol.results.guards import ShareableRule
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.cache import PrincipleCache
from soulgraph.store.store import Store
from soulgraph.store.visibility import Visibility
from soulgraph.text.clipping import one_line

_MOST_QUOTES, _LONGEST_QUOTE = 3, 300
# State key: a random mark that tells this person's files from a colleague's. A principle's id would not, since two
# people with the same rule in clones of one repository get the same id.
_AUTHOR = "shared:author"


def is_source(store: Store, source: str | None, project_id: str | None) -> bool:
    """Whether a file's source is a principle that the person has or had in this project, even if since forgotten."""
    principle_id, _, author = (source or "").partition(".")
    if author != store.state.get(_AUTHOR):
        return False
    if not (principle := store.cached(PrincipleCache).all.get(principle_id)):
        return bool(episodes.existing_ids(store.graph, [principle_id], "Forgotten"))
    return project_id in principle.also_in or any(one.project_id in (None, project_id) for one in principle.history)


def rules(view: Visibility, chosen: Sequence[str], sources: Sequence[str], *, with_quotes: bool) -> list[ShareableRule]:
    """Return the principles that `chosen` names, those that `sources` names, and all that could be shared."""
    store, project_id = view.store, view.here
    named = {view.checked(verdicts.get(store, reference)).id for reference in chosen}
    named |= {source.partition(".")[0] for source in sources if is_source(store, source, project_id)}
    store.state.set(_AUTHOR, author := store.state.get(_AUTHOR) or secrets.token_hex(4))
    guards, found = store.cached(GuardRepository), []
    for one in view.shown(verdicts.listed(store)):
        obstacle, entry = _obstacle(one, project_id), guards.entry(one)
        if one.id in named or not obstacle:
            found.append(
                ShareableRule(
                    id=one.id,
                    source=f"{one.id}.{author}",
                    text=one.text,
                    directory=one.directory or "",
                    is_global=one.project_id is None,
                    obstacle=obstacle,
                    has_ended=one.status in ("deprecated", "rejected") or not one.covers(project_id),
                    guard=entry.form.to_yaml() if entry and entry.state == "active" else "",
                    is_lifted=bool(entry and entry.state == "lifted"),
                    file=one.file if one.shared and one.project_id == project_id else None,
                    quotes=_quotes(store, one, project_id) if with_quotes else [],
                )
            )
    return found


def _obstacle(principle: Principle, project_id: str | None) -> str | None:
    if not principle.covers(project_id):
        return "It does not hold in this project. Run `soulgraph share` in the one that it belongs to."
    if principle.status != "rule":
        return f"It is {principle.status}. `soulgraph principles approve {principle.id}` makes it a rule."
    if principle.paths:
        return f"{principle.file} limits it to certain paths, which a shared rule cannot say. Commit that file instead."
    return None


def _quotes(store: Store, principle: Principle, project_id: str | None) -> list[str]:
    """Return the latest of the person's words that it rests on. What they said in other projects stays private."""
    said = (one for one in items.by_id(store.graph, principle.sources) if one.project_id == project_id)
    latest = sorted((one for one in said if one.to_json()["role"] == "user"), key=lambda one: one.at)[-_MOST_QUOTES:]
    return list(dict.fromkeys(one_line(principle.quoted.get(one.id) or one.text, _LONGEST_QUOTE) for one in latest))
