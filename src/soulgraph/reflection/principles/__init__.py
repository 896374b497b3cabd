"""Deriving principles from demands, findings and verdicts.

Those three kinds of signal are the source of truth. `grouping` sorts the demands by what they ask for; a group's id is
also the id of its principle. `lifecycle` replays one group's signals into a principle, so a principle can always be
derived again. `updater` holds all of this in memory and writes what changed. `verdicts` has the functions with which
people and other features add, approve, edit and remove principles.
"""
