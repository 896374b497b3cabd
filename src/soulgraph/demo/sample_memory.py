"""Fills the demo's home with what a month of use would leave, for the web page to show."""

from soulgraph.protocol import ops
from soulgraph.protocol.calls import Call

MEDITATIONS = 2


def populate(call: Call) -> None:
    """Import the demo's history, reflect, and meditate on its last days."""
    call(ops.import_, paths=[])
    call(ops.reflect)
    for entry in call(ops.journal, days=30)[:MEDITATIONS]:
        call(ops.meditate, day=entry["day"])
