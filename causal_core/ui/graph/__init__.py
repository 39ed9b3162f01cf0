"""The Graph page, and the drawing that other pages share."""
