"""`opsift bench`: opsift beside stock PyTorch, NumPy and the speed of memory."""
