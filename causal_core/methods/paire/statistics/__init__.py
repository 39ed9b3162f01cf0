"""Closed-form statistics of each pair of variables, which the network takes as extra inputs."""
