"""Frameworks: ways of working that start as hypotheses, and that evidence validates or retires.

`practices` are those that can be seen in a transcript. `evidence` finds the person's reactions to them, `repository`
stores the tally, `tiers` says when and how deeply to reflect, `review` hands the judging to a model or the host agent,
and `tensions` finds principles that conflict.
"""
