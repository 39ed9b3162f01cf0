"""Simulated data. Any graph combines with any mechanism and any noise."""
