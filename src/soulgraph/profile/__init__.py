"""The profile: a report on how a person works with coding agents, and a sub-agent (the twin) that stands in for them.

In the store: `digest` keeps a few figures for each session, `history` joins them with the signals, and `report` turns
that into `metrics` and `claims`, each with its `quotes`. `deep` adds the claims that a language model found.

On the device: `device_files` adds the `inventory` of Claude Code's files and the `reviews`. `build` lays the report out
(`panels`, `charts`, `twin`, `render`), and hands the result to `files`.
"""
