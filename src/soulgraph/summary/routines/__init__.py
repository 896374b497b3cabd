"""Routines: requests of several steps that the person makes again and again, such as "commit, push and open a PR".

In the store, `requests` splits prompts into steps, `grouping` finds those that recur, and `offers` lists them. On the
device, `skill_files` saves one as a Claude Code skill.
"""
