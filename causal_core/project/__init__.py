"""A piece of work, its file, and the autosave."""
