"""Operators that find elements, or their places."""
