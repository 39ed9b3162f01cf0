"""The Experiments page: sweeps and their curves."""
