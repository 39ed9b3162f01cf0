"""What the pages show of perturbations and conditions."""
