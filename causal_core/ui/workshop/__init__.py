"""The Workshop page: lessons and the challenge."""
