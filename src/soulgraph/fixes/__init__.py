"""Recall when a command fails: what fixed the same error before.

`advice` chooses what to say. It prefers one of a model's `lessons`. Otherwise `past_failures` finds the same error by
its `signature`, and `fix` works out from that session's `commands` and edits what made it go away.
"""
