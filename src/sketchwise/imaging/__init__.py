"""Between strokes and pixels: the renderer, and finding and tracing the ink in a picture."""
