"""PAIRE: a network, trained once on simulated systems, that reads a graph off a table."""
