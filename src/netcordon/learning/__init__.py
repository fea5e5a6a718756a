"""What trainers share: run folders, checkpoints, weights files and devices."""
