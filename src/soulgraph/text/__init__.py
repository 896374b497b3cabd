"""Plain operations on text."""
