"""Sessions with tool calls, and a clock to set."""

from dataclasses import replace

from support.history import DAY, START, session

from soulgraph.graph.model import Action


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


def findings(store):
    """Two projects that met the same trouble, and a third that did not."""
    lessons = {
        "shop": "The root cause is that the Redis connection pool is exhausted when workers never release connections.",
        "blog": "The problem is that background workers leak Redis connections until the pool runs out.",
        "atlas": "The issue was that the map tiles were projected with swapped latitude and longitude coordinates.",
    }
    return [
        work(store, name, "look at this", text, project=name, day=n)[1]
        for n, (name, text) in enumerate(lessons.items())
    ]
