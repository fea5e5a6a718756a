"""The physical and trust layers, and generators of both."""
