"""What the agents see and do, compiled on top of `slices.kernels`."""
