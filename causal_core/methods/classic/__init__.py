"""PC and GES, the baselines that courses teach."""
