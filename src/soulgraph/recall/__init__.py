"""Finding memories, and deciding which of them to put in front of the agent."""
