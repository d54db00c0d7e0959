"""Files in and out: one module a format, listed in `table`."""
