"""What happened in a session: a model's summary where there is one, and otherwise quotes and tool calls.

`quotes` picks sentences and `action_summary` reads tool calls. `session_summary` puts both together, turn by turn, for
`handoff`, `journal`, meditations and frameworks. `resuming` recognises a prompt that asks to resume a session.
"""
