"""The switch that the methods' options share."""

from causal_core.options import option


def find_hidden_option(default: bool) -> bool:
    switch: bool = option(default, "Look for unmeasured common causes, and remove the false edges that they leave.")
    return switch
