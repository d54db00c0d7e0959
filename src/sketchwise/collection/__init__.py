"""Ways to take in a whole collection: mean sketches, sound and the report."""
