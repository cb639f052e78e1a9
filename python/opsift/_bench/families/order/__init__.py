"""Operators that sort, select by rank, or find distinct values."""
