"""What single turns show: corrections, standing instructions, approvals, edits to the agent's code and the like.

`model` has the type and its reads, and `step` derives signals from new episodes. `detector` is the learned part,
over `features`; `instructions` is the grammar of standing instructions; `diffs` reads changes to code.
"""
