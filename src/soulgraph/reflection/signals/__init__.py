"""What single turns show: corrections, standing instructions, approvals, edits to the agent's code and the like.

`model` has the type and its reads, and `step` derives signals from new episodes. `detector` is the learned part,
over `features`; `teaching` is its lighter kin for the prompt hook; `instructions` is the grammar of plain instructions;
`demands` picks the words that principles are made of; `diffs` reads changes to code.
"""
