"""What the cells, columns and labels of a table mean, whether it came from a file or as a DataFrame."""
