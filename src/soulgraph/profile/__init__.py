"""How a person works with coding agents, and a sub-agent that stands in for them.

Beside the graph: `digest` keeps a few figures for each session, `history` joins them with the signals, and `report`
turns that into `metrics` and `claims`, each with its `quotes`. `deep` adds what a language model read into them.

On the device: `build` adds the `inventory` of Claude Code's files and the `reviews`, lays the report out (`topics`,
`charts`, `twin`, `render`), and hands the result to `files`.
"""
