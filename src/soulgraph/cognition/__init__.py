"""Scheduled looks back at the work: meditations, daydreams, handoff notes, frameworks and the soul files."""
