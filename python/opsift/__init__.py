"""Fast operators that select, order and move data, under unmodified PyTorch programs."""

from ._errors import SetupError
from ._plugin import disable, enable, stats
from ._report import report

__all__ = ["SetupError", "disable", "enable", "report", "stats"]
