"""Keeps principles in step with the rules that are written in files."""

from collections.abc import Mapping, Sequence

from soulgraph.graph.model import make_id
from soulgraph.guards.files import WrittenRule
from soulgraph.guards.propose import propose
from soulgraph.reflection.principles import verdicts
from soulgraph.reflection.principles.meaning import widens_authority
from soulgraph.reflection.principles.model import Principle, Status
from soulgraph.store.store import Store

WRITTEN_CONFIDENCE = 90


def adopt(store: Store, project_id: str | None, shelf: str, rules: Sequence[WrittenRule]) -> None:
    """`rules` are all that one shelf holds now. Those it held before and no longer does are retired."""
    known = {
        principle.extra["key"]: principle
        for principle in verdicts.listed(store)
        if principle.origin == "file" and "key" in principle.extra
    }
    wanted: dict[str, WrittenRule] = {}
    for rule in sorted(rules, key=lambda rule: rule.by_agent):
        key, by_words = _keys(project_id, rule)
        is_taken = key in wanted and _keys(project_id, wanted[key])[1] != by_words
        wanted.setdefault(by_words if is_taken else key, rule)
    extras = {
        key: {"key": key, "shelf": shelf, "file": rule.file, "paths": list(rule.paths)} for key, rule in wanted.items()
    }
    changed = [key for key, rule in wanted.items() if not _is_settled(known.get(key), rule, extras[key])]
    ours = (old for key, old in known.items() if key not in wanted and old.extra["shelf"] == shelf)
    gone = [old for old in ours if old.status not in ("deprecated", "rejected")]
    if not changed and not gone:
        return  # without waiting for reflection, as a change must
    with verdicts.together(store):
        for key in changed:
            rule = wanted[key]
            unread: Status = "candidate" if widens_authority(rule.text) else "mature"
            verdicts.add(
                store,
                rule.text,
                origin="file",
                key=key,
                project_id=project_id,
                directory=rule.directory or None,
                status=unread if rule.by_agent else "rule",
                confidence=None if rule.by_agent else WRITTEN_CONFIDENCE,
                at=None if key in known else min(rule.at, store.now()),
                extra=extras[key],
            )
        for old in gone:
            verdicts.retire(store, old.id, f"no longer in {old.extra['file']}")


def _is_settled(old: Principle | None, rule: WrittenRule, extra: Mapping[str, object]) -> bool:
    """Stored as it reads, or held by another clone or device."""
    if not old or old.status == "deprecated":
        return False
    return old.extra["shelf"] != extra["shelf"] or (old.extra == extra and old.text == rule.text)


def _keys(project_id: str | None, rule: WrittenRule) -> tuple[str, str]:
    """By what it checks, so that rewording it keeps its guard and its evidence; and by its words."""
    form, scope = propose(rule.text), (project_id or "", rule.directory, *rule.paths)
    words = " ".join(rule.text.lower().replace("`", "").rstrip(".").split())
    return make_id(*scope, form.to_yaml() if form else words), make_id(*scope, words)
