"""Pictures of graphs: what to draw, in which style, and as SVG or an HTML report."""
