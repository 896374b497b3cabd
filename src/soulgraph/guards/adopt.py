"""Keeps principles in step with the rules that are written in files."""

from collections.abc import Sequence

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
    for key, rule in wanted.items():
        old = known.get(key)
        extra = {"key": key, "shelf": shelf, "file": rule.file, "paths": list(rule.paths)}
        if old and old.status != "deprecated" and (old.extra["shelf"] != shelf or _is_current(old, rule, extra)):
            continue  # another clone or device may hold the same rule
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
            at=None if old else min(rule.at, store.now()),
            extra=extra,
        )
    for key, old in known.items():
        if key not in wanted and old.extra["shelf"] == shelf and old.status not in ("deprecated", "rejected"):
            verdicts.retire(store, old.id, f"no longer in {old.extra['file']}")


def _is_current(old: Principle, rule: WrittenRule, extra: object) -> bool:
    return old.extra == extra and old.text == rule.text


def _keys(project_id: str | None, rule: WrittenRule) -> tuple[str, str]:
    """By what it checks, so that rewording it keeps its guard and its evidence; and by its words."""
    form, scope = propose(rule.text), (project_id or "", rule.directory, *rule.paths)
    words = " ".join(rule.text.lower().replace("`", "").rstrip(".").split())
    return make_id(*scope, form.to_yaml() if form else words), make_id(*scope, words)
