"""What happened in a session, told in its own words.

`quotes` picks sentences and `deeds` reads tool calls. `sitting` puts both together, turn by turn, for `handoff`,
`journal`, meditations and frameworks.
"""
