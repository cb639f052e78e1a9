"""Prints the folder that this Python imports PyTorch from, or an empty line.

As a .pth file, that lends PyTorch to a virtual environment. --system-site-packages would miss one
that is itself in a virtual environment.
"""

import importlib.util
from pathlib import Path

torch = importlib.util.find_spec("torch")
print(Path(torch.origin).parents[1] if torch else "")
