"""What the command tells the server that it starts, and where the app's own files are."""

from pathlib import Path

JOIN_CODE_VARIABLE = "CAUSAL_EXPLORER_JOIN_CODE"
GALLERY_VARIABLE = "CAUSAL_EXPLORER_GALLERY"
HOME_VARIABLE = "CAUSAL_EXPLORER_HOME"

_PACKAGE = Path(__file__).parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Holds app.py, pages/ and assets/. A wheel carries them inside the package."""
ASSETS = APP_FOLDER / "assets"
