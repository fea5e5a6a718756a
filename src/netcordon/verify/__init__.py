"""Plain checks of results, sharing nothing with the kernels that made them."""
