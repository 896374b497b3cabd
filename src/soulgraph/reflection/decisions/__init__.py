"""Decisions: found in what was said, ordered into a timeline, and written as items and as Graphiti facts.

`detect` reads a turn with the help of `prompts` and `documents`, or takes a model's finding. `timeline` works out which
decision replaced which. `decision_sync` stores the results of both, `manual` is for changes by hand, and `listing`
reads them back.
"""
