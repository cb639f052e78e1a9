"""`opsift run`."""
