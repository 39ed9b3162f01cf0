"""The only process pool, and the thread budget."""
