"""What a month of use would have left behind, for the web page to show."""

from soulgraph.daemon.client import Call

MEDITATIONS = 2


def live_through(call: Call) -> None:
    """Import the staged history, reflect, and meditate on its last days."""
    call("import", paths=[])
    call("reflect")
    for entry in call("journal", days=30)[:MEDITATIONS]:
        call("meditate", day=entry["day"])
