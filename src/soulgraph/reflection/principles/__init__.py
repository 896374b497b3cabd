"""From demands to principles.

The record is the signals: demands, which `grouping` sorts by what they ask for, and verdicts. `lifecycle` replays one
group's record into a principle, so a principle can always be derived again. `book` holds it all in memory and writes
what changed; `verdicts` is what people and other features do to principles.
"""
