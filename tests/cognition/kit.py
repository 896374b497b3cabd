"""Sessions with tool calls, and a clock to set."""

from dataclasses import replace

from support import read
from support.history import DAY, START, session

from soulgraph.core.messages import Action

POOL = "Requests hung because workers never released their Redis connections; closing them after each job fixed it."
LEAK = "The Redis connection pool ran out because background workers leaked connections; a context manager fixed it."
TILES = "Map tiles were misplaced because latitude and longitude were swapped; reordering the pair fixed it."


def at(store, day, hour=9):
    store.clock = lambda: START + day * DAY + (hour - 9) * 3600


def work(store, name, *turns, calls=(), branch=None, **where):
    """`calls` are (position of the prompt that they follow, a command or else a file to edit, outcome)."""
    messages = [replace(message, branch=branch) for message in session(name, *turns, **where)]
    actions = [
        Action(f"{name}/{n}", name, messages[position].at + n + 1, "Bash", command=what, outcome=outcome)
        if " " in what
        else Action(f"{name}/{n}", name, messages[position].at + n + 1, "Edit", path=what, outcome=outcome)
        for n, (position, what, outcome) in enumerate(calls)
    ]
    store.add(messages, actions)
    return messages


def checkout(store, name="s1", **where):
    """A session that leaves a test failing and a step to take."""
    return work(
        store,
        name,
        "Add retries to the payment webhook handler",
        "Added exponential backoff to the webhook handler.",
        "commit it",
        "Committed the retry logic. Next step: cover the duplicate delivery case with a test.",
        calls=[
            (0, "/src/webhook.py", "ok"),
            (0, "pytest tests/test_webhook.py", "failed"),
            (2, 'git commit -m "Retry failed webhooks"', "ok"),
        ],
        **where,
    )


def lesson(store, project, text, day=0):
    said = work(store, f"{project}{day}", "look at this", "Found it, and fixed it.", project=project, day=day)
    return read.knowledge(store, said[1], "lesson", text)


def findings(store):
    """The lessons of two projects that met the same trouble, and of a third that did not."""
    return [
        lesson(store, *learned, day=n) for n, learned in enumerate([("shop", POOL), ("blog", LEAK), ("atlas", TILES)])
    ]
