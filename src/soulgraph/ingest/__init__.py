"""Ingestion: turns this device's files into batches of redacted messages.

`sources` finds files, `formats` tells what each one is, a reader (in `readers` or `agents`) turns it into messages and
actions, `privacy` drops and redacts, and `collector` sends the rest to the store and saves how far it read in
`offsets`. `live_capture` runs that same collector when a hook says that a transcript has grown. `repair` corrects what
an earlier version stored.
"""
