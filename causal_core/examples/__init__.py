"""The example gallery."""
