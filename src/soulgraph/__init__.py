"""Long-term memory for coding agents: say it once."""

__version__ = "0.1.0"
