"""The LEGD paper's experiments, in paper mode."""
