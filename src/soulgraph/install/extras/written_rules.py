"""The step of `init` that adopts the written rules, and lists those that were broken in the history."""

import os

from soulgraph.cli.common import count, one_line
from soulgraph.install.context import Setup
from soulgraph.protocol import ops

MOST_SHOWN = 8


def summarize(setup: Setup) -> None:
    setup.call(ops.adopt_rules, cwd=os.getcwd())
    results = setup.call(ops.replay, written=True)
    if not results:
        return
    broken = [result for result in results if result["stops"] or result["repeats"]]
    checkable = sum(bool(result["guard"]) for result in results)
    setup.say(f"\nAdopted {count(len(results), 'written rule')}, of which a guard can check {checkable}.")
    setup.say(f"Your history broke {len(broken)}:" if broken else "No breach of them was found in your history.")
    for result in broken[:MOST_SHOWN]:
        ways = []
        if result["stops"]:
            ways.append(f"broken {count(len(result['stops']), 'time')}")
        if result["repeats"]:
            ways.append(f"you repeated it {count(len(result['repeats']), 'time')}")
        where = one_line(" ".join(filter(None, [result["project"], result["file"]])))
        setup.say(f'  "{one_line(result["rule"], 80)}" ({where}): {", ".join(ways)}')
        if result["guard"] == "proposed":
            setup.say(f"    To enforce it: soulgraph guards accept {result['id']}")
    if broken:
        setup.say("`soulgraph replay` has the details.")
