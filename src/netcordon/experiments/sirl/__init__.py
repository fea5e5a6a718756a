"""Section IV of the SIRL paper, rerun."""
