"""One daemon per home owns the database, the model, the index and the workers. Everything else is its client.

Start with `pipelines`, which lists what happens at each hook, in a reflection and in a `forget`. `ops` has what
clients can ask for, and `services` what runs in the background.
"""
