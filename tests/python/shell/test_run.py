import re
import runpy
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from opsift import _plugin, _run, _script, report

EXAMPLE = Path(__file__).parents[3] / "examples" / "prune.py"
IDLE_REPORT = "\nopsift: none of its operators was called\n"

SURROUNDINGS = """
    import sys
    print(sys.argv, sys.path, __name__, __file__, __package__, sorted(globals()))
    print(__spec__ and __spec__.name, type(__loader__), vars(sys.modules["__main__"]) is globals())
"""
PROGRAMS = {
    "exit status": "raise SystemExit(7)",
    "exit message": "raise SystemExit('no good')",
    "exception": "def fail():\n    1 / 0\nfail()",
    "syntax error": "def",
    "interrupt": "raise KeyboardInterrupt",
    "own excepthook": "import sys\nsys.excepthook = lambda *error: print(error[1])\n1 / 0",
    "late work": """
        import atexit, sys, threading
        atexit.register(print, "last", file=sys.stderr)
        threading.Timer(0.1, print, ["late"], {"file": sys.stderr}).start()
    """,
    "fork": "import os\nif os.fork():\n    os.wait()",
    "spawn": """
        import dataclasses, multiprocessing
        @dataclasses.dataclass
        class Job:
            number: int
        def double(job):
            return Job(2 * job.number)
        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(double, [Job(21)]))
    """,
}


def assert_same_as_python(python, command, *arguments):
    expected, got = python(*arguments), command("run", *arguments)
    assert got.stdout == expected.stdout
    assert got.stderr == expected.stderr + IDLE_REPORT
    assert got.returncode == expected.returncode


@pytest.mark.parametrize("target", [["app/main.py"], ["-m", "app.main"], ["-m", "app"], ["app"]])
def test_a_program_finds_the_surroundings_that_python_gives(python, command, write, target):
    write("app/main.py", SURROUNDINGS)
    write("app/__main__.py", SURROUNDINGS)
    assert_same_as_python(python, command, *target, "--", "--compare", "-m", "-h", "two words")


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_ends_as_under_python(python, command, write, name):
    assert_same_as_python(python, command, write("script.py", PROGRAMS[name]))


@pytest.mark.parametrize(("arguments", "message"), [([], "name a script"), (["no.py"], "no.py")])
def test_a_missing_script(command, arguments, message):
    result = command("run", *arguments)
    assert result.returncode == 2
    assert message in result.stderr


def test_a_program_sets_variables_before_torch_and_is_reported_on_failure(command, write):
    script = """
        import importlib.util, os
        importlib.util.find_spec("torch")
        os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"
        import torch
        print(torch.get_num_threads(), torch.arange(1000).kthvalue(3).values.item())
        raise ValueError("late failure")
    """
    result = command("run", write("script.py", script))
    assert (result.returncode, result.stdout) == (1, "1 2\n")
    assert re.search(r"(?s)late failure.*\nkthvalue +1 +0", result.stderr)


@pytest.mark.parametrize(("own_status", "status"), [(0, _run.MISMATCH_STATUS), (7, 7)])
def test_a_mismatch_is_shown_and_fails_a_program_that_succeeded(monkeypatch, own_status, status):
    counters = {
        "served": 2,
        "fallbacks": {"conjugate view": 1},
        "compared": 2,
        "mismatches": 1,
        "first_mismatch": "values differ",
        "opsift_seconds": 0.01,
        "stock_seconds": 0.5,
    }
    monkeypatch.setattr(_plugin, "counters", lambda: {"kthvalue": counters})
    monkeypatch.setattr(_plugin, "enable", lambda: None)
    monkeypatch.setattr(_script, "execute", lambda *_: own_status)
    assert _run.run("script.py", [], is_module=False, compare=False) == status
    assert "conjugate view (1)" in report()
    assert re.search(r"kthvalue +2 +10.0 ms +500 ms +50.0x +1", report())
    assert "MISMATCH in kthvalue: values differ" in report()


def test_the_example_is_served_and_prints_what_stock_prints(command, tmp_path, monkeypatch, capsys):
    generator = torch.Generator().manual_seed(0)
    weight = torch.randn(300, 200, generator=generator) * torch.rand(300, 1, generator=generator)
    checkpoint = tmp_path / "model.safetensors"
    save_file({"layer.weight": weight, "layer.bias": torch.ones(300)}, checkpoint)
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), str(checkpoint)])
    runpy.run_path(str(EXAMPLE), run_name="__main__")

    result = command("run", "--compare", EXAMPLE, checkpoint)
    assert (result.returncode, result.stdout) == (0, capsys.readouterr().out)
    assert "Every compared result matches" in result.stderr
    for name in ("kthvalue", "where", "nonzero", "index_fill", "stack", "pack_padded_sequence"):
        assert re.search(rf"\n{name} +[1-9]", result.stderr)
