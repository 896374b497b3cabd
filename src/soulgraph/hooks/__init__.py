"""The commands that an agent's hooks run. Standard library only, `cold_guards` aside.

Whatever happens, they exit 0 within a deadline.
"""
