"""The statistics that methods, explanations, effects and lessons share."""
