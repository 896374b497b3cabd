"""Idea seeds: two memories that belong together and that nothing joins yet.

`thoughts` finds the sentences worth carrying elsewhere, `pairs` samples and matches them, and `seeds` stores them.
"""
