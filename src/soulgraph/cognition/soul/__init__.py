"""The soul files, and what a session is told when it starts.

`page` is the files' format, `contents` is what soulgraph writes in them, and `files` keeps them and the graph in step.
`context` and `reminder` produce text for the agent.
"""
