"""Micro-segmentation: services, their utility, plans, solvers and maintenance."""
