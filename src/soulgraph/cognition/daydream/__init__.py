"""Idea seeds: what was learned in one place, joined to a problem in another. `pairs` finds and `seeds` stores them."""
