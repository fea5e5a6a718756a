"""Sweeps over solvers, scenarios and seeds, on a layer that runs and remembers any tasks."""
