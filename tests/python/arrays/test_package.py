"""The names, signatures, stubs and manual agree with the extension."""

import ast
import inspect
import pickle
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import opsift
from opsift import _arrays

FUNCTIONS = dict(inspect.getmembers(_arrays, inspect.isbuiltin))
PUBLIC_FUNCTIONS = {name for name in FUNCTIONS if not name.startswith("_")}
STUB_FILE = Path(opsift.__file__).with_name("_arrays.pyi")
MANUAL = Path(__file__).parents[3] / "docs" / "arrays.md"
NOT_DEFINED = "the extension does not: define it in bindings/python/functions/, or rebuild"


def test_importing_loads_neither_numpy_nor_pytorch():
    script = """
import sys, opsift, opsift._cli
assert "sort" in dir(opsift) and not hasattr(opsift, "matmul")
assert not {"numpy", "torch"} & set(sys.modules)
opsift.sort
assert "numpy" in sys.modules and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def stub_signatures():
    """Without annotations. Of a function with overloads, the last."""
    signatures = {}
    for node in ast.parse(STUB_FILE.read_text()).body:
        if isinstance(node, ast.FunctionDef):
            for parameter in ast.walk(node.args):
                if isinstance(parameter, ast.arg):
                    parameter.annotation = None
            signatures[node.name] = f"({ast.unparse(node.args)})"
    return signatures


def test_all_lists_the_public_functions():
    missing = sorted(PUBLIC_FUNCTIONS - set(opsift.__all__))
    assert not missing, f"add {missing} to __all__ in python/opsift/__init__.py"
    unknown = [name for name in opsift.__all__ if not hasattr(opsift, name)]
    assert not unknown, f"__all__ in python/opsift/__init__.py has {unknown}, but {NOT_DEFINED}"


def test_the_stub_file_lists_every_function():
    missing = sorted(FUNCTIONS.keys() - stub_signatures().keys())
    assert not missing, f"add {missing} to python/opsift/_arrays.pyi"
    unknown = sorted(stub_signatures().keys() - FUNCTIONS.keys())
    assert not unknown, f"python/opsift/_arrays.pyi has {unknown}, but {NOT_DEFINED}"


def test_the_stubs_have_the_same_signatures():
    stubs = stub_signatures()
    for name in sorted(FUNCTIONS.keys() & stubs.keys()):
        signature = str(inspect.signature(FUNCTIONS[name]))
        if name in ("max", "median", "min", "nanmedian"):  # the overload with a dim
            signature = signature.replace("dim=None", "dim")
        assert stubs[name] == signature, (
            f"python/opsift/_arrays.pyi has {name}{stubs[name]}, "
            f"but the extension has {name}{signature}"
        )


def test_functions_and_results_can_be_pickled():
    assert pickle.loads(pickle.dumps(opsift.sort)) is opsift.sort
    assert pickle.loads(pickle.dumps(opsift.sort(np.array([2, 1])))).indices.tolist() == [1, 0]


def test_keywords_may_be_numpys_or_made_at_run_time():
    x = np.array([[3, 1], [2, 4]])
    assert opsift.median(x, axis=0, keepdims=True).values.tolist() == [[2, 1]]
    assert opsift.argsort(x, **{"DIM".lower(): 0}).tolist() == [[1, 0], [0, 1]]


def test_the_manual_lists_every_function():
    missing = sorted(PUBLIC_FUNCTIONS - set(re.findall(r"`(\w+)`", MANUAL.read_text())))
    assert not missing, f"add {missing} to docs/arrays.md"


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL), ids=len
)
def test_the_manual_prints_what_it_says(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
