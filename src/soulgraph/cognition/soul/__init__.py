"""The soul files, and what a session is told when it starts.

`page` is the files' format, `contents` what soulgraph writes in them, `files` keeps them and the graph in step, and
`context` and `reminder` speak to the agent.
"""
