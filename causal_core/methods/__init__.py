"""The discovery methods, and the one path that runs them."""
