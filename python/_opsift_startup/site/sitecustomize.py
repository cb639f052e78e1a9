"""`opsift run` puts this folder on PYTHONPATH, so Python runs this file as each process starts."""

import os
import sys

_folder = os.path.dirname(__file__)  # noqa: PTH120, as pathlib would take milliseconds to import
sys.path[:] = [entry for entry in sys.path if entry != _folder]

# The program may start another interpreter, in which opsift is not installed.
try:
    import _opsift_startup
except ImportError:
    pass
else:
    _opsift_startup.watch_for_torch()

# This file has hidden the system's own. If there is none, Python ignores the ImportError.
del sys.modules[__name__]
__import__(__name__)
