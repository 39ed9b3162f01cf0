"""Learn from rows that were perturbed, or measured under several conditions."""
