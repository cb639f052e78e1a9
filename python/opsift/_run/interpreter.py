"""What `opsift run` needs to know of the interpreter's own command line."""

import importlib.util
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Target(NamedTuple):
    flags: str  # the letters of the options that take no value
    script: str | None  # None with -c, -m and -


def find_target(arguments: Sequence[str]) -> Target:
    flags = ""
    words = iter(arguments)
    for word in words:
        option = re.fullmatch(r"-(?=\w)([^cmWX]*)([cmWX]?)(.*)", word, re.DOTALL)
        if option is None:
            return Target(flags, None if word.startswith("-") else word)
        letters, takes_value, value = option.groups()
        flags += letters
        if takes_value in ("c", "m"):
            break
        if takes_value and not value:
            next(words, None)
    return Target(flags, None)


def own_interpreter() -> list[str]:
    """This interpreter with the options that it was given, as in `python -u -m opsift run`."""
    *options, started = sys.orig_argv[1 : len(sys.orig_argv) - len(sys.argv) + 1]
    if sys.modules["__main__"].__spec__ is not None:
        # The -m may share a word with the module's name, and with other options.
        with_m = started if started.startswith("-") else options.pop()
        options += filter(lambda word: word != "-", [with_m.partition("m")[0]])
    return [sys.executable, *options]


def missing_script_message(script: str) -> str:
    message = f"cannot open {script}: No such file or directory."
    if re.fullmatch(r"python[\d.]*", script):
        return f"{message} `opsift run` starts Python itself, so leave that word out."
    if all(map(str.isidentifier, script.split("."))) and _is_package(script.partition(".")[0]):
        return f"{message} To run the module, use: opsift run -m {script}"
    if command := shutil.which(script):
        return (
            f"{message} If that command is a Python script, use: opsift run {shlex.quote(command)}"
        )
    return message


def _is_package(name: str) -> bool:
    return importlib.util.find_spec(name) is not None or Path(f"{name}.py").exists()
