"""The types that everything else shares: sketches, pieces, shapes, errors and limits."""
