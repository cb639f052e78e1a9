import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import opsift


@pytest.fixture(scope="session", autouse=True)
def built_adapter():
    """Compile once, so that no test sees the notice of it."""
    with opsift.enable():
        pass


@pytest.fixture
def python(tmp_path):
    """Runs the interpreter in the test's folder, with `opsift` still importable from there."""

    def run(*arguments, input=None, **environment):
        search = [entry for entry in os.environ.get("PYTHONPATH", "").split(os.pathsep) if entry]
        search = [*environment.pop("first_in_path", []), *search]
        path = os.pathsep.join(str(Path(entry).absolute()) for entry in search)
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": path, **environment},
            input=input,
            capture_output=True,
            text=True,
            timeout=300,
        )

    return run


@pytest.fixture
def command(python):
    return lambda *arguments, **environment: python("-m", "opsift", *arguments, **environment)


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text))
        return path

    return write_file
