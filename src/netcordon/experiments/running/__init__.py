"""Running tasks on this machine or a cluster, each at most once. Nothing here knows of solvers."""
