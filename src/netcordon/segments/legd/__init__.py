"""LEGD: segments drawn by a graph diffusion model (Liu et al., 2024)."""
