"""The HTTP API and the drawing page."""
