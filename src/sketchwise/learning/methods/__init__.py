"""Fitting: one module a method, listed in `recognition.methods`."""
