"""The commands that an agent's hooks run. Standard library only, except for `cold_guards`.

Whatever happens, they exit 0 within a deadline.
"""
