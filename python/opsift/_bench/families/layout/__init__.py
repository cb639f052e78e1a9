"""Operators that copy, join, pad and pack."""
