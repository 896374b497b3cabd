"""What happened in a session: a model's summary where there is one, and otherwise quotes and tool calls.

`quotes` picks sentences and `deeds` reads tool calls. `sitting` puts both together, turn by turn, for `handoff`,
`journal`, meditations and frameworks.
"""
