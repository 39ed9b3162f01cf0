"""PC, FCI and GES, the baselines that courses teach."""
