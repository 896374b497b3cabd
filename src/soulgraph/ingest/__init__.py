"""From this device's files to batches of redacted messages.

`sources` finds files, `formats` tells what each one is, a module of `readers` turns it into messages and actions,
`privacy` drops and redacts, and `collector` sends the rest to the store and saves how far it read in `offsets`.
`follower` runs that same collector when a hook says that a transcript has grown. `mending` corrects what an earlier
version stored.
"""
