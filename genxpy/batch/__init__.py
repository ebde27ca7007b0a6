"""Runs one task on many files: in this process, in worker processes, or on a Dask cluster."""
