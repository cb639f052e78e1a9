"""Where in the user's program an operator was called."""

import sys
import sysconfig
import traceback
from pathlib import PurePath
from types import FrameType

_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}


def describe_caller(innermost: FrameType | None) -> str:
    """The last line of the user's own, and the last of a library other than PyTorch beyond it."""
    in_library = ""
    for frame, line in traceback.walk_stack(innermost) if innermost else ():
        file = frame.f_code.co_filename
        packaged = _path_in_packages(file)
        if packaged is None and not file.startswith((sysconfig.get_path("stdlib"), "<frozen")):
            return f"{file}:{line}" + (f", in {in_library}" if in_library else "")
        if packaged and packaged.parts[0] != "torch" and not in_library:
            in_library = f"{packaged}:{line}"
    return in_library


def _path_in_packages(file: str) -> PurePath | None:
    """A library's file as the library knows it. PyTorch counts as one wherever it is."""
    path, torch_folder = PurePath(file), PurePath(sys.modules["torch"].__path__[0])
    for folder in path.parents:
        if folder == torch_folder:
            return path.relative_to(folder.parent)
        if folder.name in _PACKAGE_FOLDERS:
            return path.relative_to(folder)
    return None
