"""Long-term memory for coding agents: say it once."""

import os

__version__ = "0.5.0"

# Libraries read these as they are imported, and this module runs before any other of soulgraph's.
os.environ.update(GRAPHITI_TELEMETRY_ENABLED="false", HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
