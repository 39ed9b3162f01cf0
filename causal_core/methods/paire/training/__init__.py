"""Training PAIRE on simulated systems."""
