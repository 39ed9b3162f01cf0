"""From expression data as read to the genes that a method is given."""
