"""The compiled core of slice placement. Every solver works through these kernels."""
