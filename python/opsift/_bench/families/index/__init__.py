"""Operators that read or write at given indices."""
