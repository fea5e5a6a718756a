"""The live policy engine: its HTTP service, its store, and the agent that enforces it."""
