"""Brings what an earlier release stored up to this one's promises, before the daemon answers anyone."""

from soulgraph.daemon.api.cognition import soul_files
from soulgraph.daemon.api.forgetting import carry_out
from soulgraph.daemon.registry import at_start
from soulgraph.ingest.secret_rules import REVISION
from soulgraph.reflection import stored_secrets
from soulgraph.store.store import Store

REDACTED_WITH = "redaction:revision"


@at_start
def follow_new_redaction_rules(store: Store) -> None:
    if store.state.get(REDACTED_WITH) != REVISION:
        erase_secrets(store)


def erase_secrets(store: Store) -> None:
    with store.reflecting:
        store.state.delete(REDACTED_WITH)
        carry_out(store)
        store.part(soul_files).redact()
        if stored_secrets.erase(store):
            store.part(soul_files).sync_all()
            carry_out(store)
        store.state.set(REDACTED_WITH, REVISION)
