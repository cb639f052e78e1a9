"""Operators that are driven by a mask, or find the nonzero elements."""
