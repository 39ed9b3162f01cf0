"""How good a result is: edge statuses, metrics, explanations and sample fidelity."""
