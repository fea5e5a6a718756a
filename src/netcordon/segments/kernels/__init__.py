"""The compiled core of segmentation. Every solver measures plans with these kernels."""
