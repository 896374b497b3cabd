"""Long-term memory for coding agents: say it once."""

import os

__version__ = "0.2.0"

# Libraries read these as they are imported, and every way into soulgraph passes here first.
os.environ.update(GRAPHITI_TELEMETRY_ENABLED="false", HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")
