"""Tidying while the user draws: `tidy`'s stages, run on the neighbourhood of the new strokes."""
