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
MANUAL = Path(__file__).parents[3] / "docs" / "arrays.md"


def test_importing_loads_neither_numpy_nor_pytorch():
    script = """
import sys, opsift, opsift._cli
assert "sort" in dir(opsift) and not hasattr(opsift, "matmul")
assert not {"numpy", "torch"} & set(sys.modules)
opsift.sort
assert "numpy" in sys.modules and "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_function_is_public():
    assert set(FUNCTIONS) <= set(opsift.__all__)
    assert all(hasattr(opsift, name) for name in opsift.__all__)


def test_the_stubs_have_the_same_signatures():
    stubs = {}
    for node in ast.parse(Path(opsift.__file__).with_name("_arrays.pyi").read_text()).body:
        if isinstance(node, ast.FunctionDef):
            for parameter in [*node.args.args, *node.args.kwonlyargs]:
                parameter.annotation = None
            stubs[node.name] = f"({ast.unparse(node.args)})"
    signatures = {name: str(inspect.signature(function)) for name, function in FUNCTIONS.items()}
    for name in ("median", "nanmedian"):  # the overload with a dim
        signatures[name] = signatures[name].replace("dim=None", "dim")
    assert stubs == signatures


def test_functions_and_results_can_be_pickled():
    assert pickle.loads(pickle.dumps(opsift.sort)) is opsift.sort
    assert pickle.loads(pickle.dumps(opsift.sort(np.array([2, 1])))).indices.tolist() == [1, 0]


def test_keywords_may_be_numpys_or_made_at_run_time():
    x = np.array([[3, 1], [2, 4]])
    assert opsift.median(x, axis=0, keepdims=True).values.tolist() == [[2, 1]]
    assert opsift.argsort(x, **{"DIM".lower(): 0}).tolist() == [[1, 0], [0, 1]]


def test_the_manual_lists_every_function():
    assert set(FUNCTIONS) <= set(re.findall(r"`(\w+)`", MANUAL.read_text()))


@pytest.mark.parametrize(
    "code", re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.DOTALL), ids=len
)
def test_the_manual_prints_what_it_says(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*\)  # (.*)", code)
