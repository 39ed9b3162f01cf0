"""The search through causal orders for the DAG of least cost."""
