from datetime import time

from pydantic import BaseModel, Field


class Section(BaseModel):
    meditation: bool = Field(True, description="Meditate on each day's conversations during the following night.")
    meditate_at: time = Field(time(2, 30), description="Local time of the meditation.")
    daydream: bool = Field(True, description="Look for idea seeds once a day.")
    daydream_at: time = Field(time(17, 0), description="Local time of the daydream.")
    handoff: bool = Field(True, description='Keep a note when a session ends, and answer "where was I?" with it.')
    frameworks: bool = Field(True, description="Propose and weigh ways of working as signals gather.")
    tensions: bool = Field(True, description="Point out principles that pull against each other.")
    quick_signals: int = Field(20, ge=1, description="Signals between quick reflections.")
    deep_signals: int = Field(100, ge=1, description="Signals between deep reflections.")
    meta: bool = Field(True, description="Review the principles' effect every third deep reflection; adjust the pace.")
    soul_files: bool = Field(True, description="Keep SOUL.md and its companions in the home's soul folder.")
    session_context: bool = Field(True, description="Give each new session the identity, state and open threads.")
    context_tokens: int = Field(4500, ge=200, description="Budget for all that is injected when a session starts.")
    stop_reminder: bool = Field(True, description="Remind the agent once to save what a long session has taught.")
