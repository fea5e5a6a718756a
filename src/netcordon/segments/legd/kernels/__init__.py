"""What the denoiser is told about a noisy plan, measured by the utility kernel."""
