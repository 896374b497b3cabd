"""What soulgraph did for the person in a week, and the routines that they keep asking for.

`week` puts a week together from `work`, `recurrence` and `counts`. It reports only what was counted.
`routines` has its own map.
"""
