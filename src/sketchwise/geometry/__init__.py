"""What the hand meant to draw: lines, arcs, shapes and whole pages."""
