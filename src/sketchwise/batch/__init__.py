"""Any feature over many inputs, on the workers of a Dask cluster."""
