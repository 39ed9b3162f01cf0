"""Many runs at once: sweeps and stability checks."""
