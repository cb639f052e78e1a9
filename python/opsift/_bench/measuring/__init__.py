"""Checks cases against stock PyTorch, and measures their time and memory."""
