"""Runs a script or module as the `python` command would.

The private functions called here are those that the interpreter itself calls at these points.
"""

import atexit
import builtins
import pkgutil
import runpy
import signal
import sys
import threading
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

INTERRUPTED = -signal.SIGINT


def execute(target: str, arguments: list[str], is_module: bool) -> int:
    """Run `target` to its very end, threads and exit handlers included. Return its exit status."""
    # It stays in sys.modules for good: pickle and multiprocessing look for it there.
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins, __annotations__={})
    sys.argv = ["-m" if is_module else target, *arguments]
    try:
        status = _start(main, target, is_module)
    except SystemExit as request:
        status = _exit_status(request.code)
    except BaseException as error:
        _print_traceback(error)
        status = INTERRUPTED if isinstance(error, KeyboardInterrupt) else 1
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    return status


def _start(main: ModuleType, target: str, is_module: bool) -> int:
    path = Path(target).absolute()
    if is_module:
        _search_first(Path.cwd())
        runpy._run_module_as_main(target)  # type: ignore[attr-defined]
    elif pkgutil.get_importer(str(path)) is not None:  # a folder or an archive
        _search_first(None)
        sys.path.insert(0, str(path))
        runpy._run_module_as_main("__main__", alter_argv=False)  # type: ignore[attr-defined]
    else:
        try:
            source = path.read_bytes()
        except OSError as error:
            print(f"opsift: cannot open {target}: {error.strerror}", file=sys.stderr)
            return 2
        _search_first(path.resolve().parent)
        loader = SourceFileLoader("__main__", str(path))
        vars(main).update(__file__=str(path), __cached__=None, __loader__=loader)
        exec(compile(source, path, "exec", dont_inherit=True), vars(main))
    return 0


def _search_first(folder: Path | None) -> None:
    """Replace the entry that Python put in sys.path for our own command, if it put one."""
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[:1] = [] if folder is None else [str(folder)]


def _exit_status(code: object) -> int:
    if code is None:
        return 0
    if isinstance(code, int):
        return code % 256
    print(code, file=sys.stderr)
    return 1


def _print_traceback(error: BaseException) -> None:
    frames = error.__traceback__
    while frames is not None and frames.tb_frame.f_globals is globals():
        frames = frames.tb_next
    sys.excepthook(type(error), error.with_traceback(frames), frames)
