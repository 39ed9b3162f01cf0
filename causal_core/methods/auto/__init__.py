"""Choose the method that suits the data."""
