"""The order search: find the causal order whose best parent sets fit best."""
