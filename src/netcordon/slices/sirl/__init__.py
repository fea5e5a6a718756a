"""SIRL: agents that place one function at a time, and their training."""
