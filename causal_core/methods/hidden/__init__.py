"""The step that finds hidden common causes, and removes the false edges that they leave."""
