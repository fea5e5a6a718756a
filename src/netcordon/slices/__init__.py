"""Slice placement: requests, free capacity, routing, solvers and the simulation."""
