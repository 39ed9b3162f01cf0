"""Local scores: what one variable costs, given its parents."""
