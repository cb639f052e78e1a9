import json
import py_compile
import re
import runpy
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from opsift._run.command import MISMATCH_STATUS

EXAMPLE = Path(__file__).parents[4] / "examples" / "prune.py"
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
    "os._exit": "import os\nos._exit(5)",
    "killed": "import os\nos.kill(os.getpid(), 9)",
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


SHOW = "import sys; print(sys.argv, sys.path, sys.flags, sys._xoptions, sys.stdout.write_through)"


@pytest.mark.parametrize(
    "arguments",
    [["-c", SHOW], ["-u", "show.py"], ["-mshow"], ["-OX", "dev", "-Bm", "show"], ["show.pyc"]],
    ids=["-c", "-u", "-mMODULE", "-X", ".pyc"],
)
def test_it_takes_what_python_takes(python, command, write, tmp_path, arguments):
    py_compile.compile(write("show.py", SHOW), tmp_path / "show.pyc")
    assert_same_as_python(python, command, *arguments, "--json", "x")


def test_a_program_may_come_on_stdin(command):
    result = command("run", "-", "word", input="import sys; print(sys.argv)")
    assert (result.returncode, result.stdout) == (0, "['-', 'word']\n")


@pytest.mark.parametrize("start", [["-O", "-m", "opsift"], ["-Om", "opsift"], ["-Omopsift"]])
def test_the_options_of_its_own_interpreter_reach_the_program(python, start):
    assert python(*start, "run", "-c", SHOW).stdout == python("-O", "-c", SHOW).stdout


def test_the_systems_sitecustomize_still_runs(command, write):
    custom = write("custom/sitecustomize.py", "MARK = 7")
    program = "import sys; print(sys.modules['sitecustomize'].MARK)"
    assert command("run", "-c", program, first_in_path=[custom.parent]).stdout == "7\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "name a script"),
        (["no.py"], "cannot open no.py"),
        (["-u", "pytest", "-q"], "opsift run -m pytest"),
        (["python", "script.py"], "leave that word out"),
        (["--exclude", "topk,kth", "script.py"], "unknown operator 'kth'"),
        (["--json", "nowhere/report.json", "script.py"], "cannot write the report"),
    ],
)
def test_a_bad_command_line_starts_nothing(command, write, arguments, message):
    write("script.py", "print('started')")
    result = command("run", *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_its_options_hold_when_the_program_enables_the_plug_in_itself(command):
    program = """if True:
        import torch, opsift
        opsift.enable(strict=True)
        x = torch.ones(9)
        x.topk(1), x.nonzero(), x.kthvalue(1)
        print(*opsift.stats())
    """
    result = command("run", "--only=topk,nonzero", "--exclude", "topk", "-c", program)
    assert result.stdout == "nonzero\n"


ONE_CALL = "import torch; torch.ones(3).nonzero()"


@pytest.mark.parametrize(
    ("flags", "autoload", "message"),
    [
        ([], "0", "served 1 of 1"),
        (["-I"], "1", "served 1 of 1"),
        (["-I"], "0", "TORCH_DEVICE_BACKEND_AUTOLOAD"),
    ],
)
def test_without_autoloading_it_serves_or_says_why_not(command, flags, autoload, message):
    result = command("run", *flags, "-c", ONE_CALL, TORCH_DEVICE_BACKEND_AUTOLOAD=autoload)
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


WRONG_STOCK = """
    import sys, warnings, torch, opsift
    opsift.disable()
    warnings.simplefilter("ignore")
    library = torch.library.Library("aten", "IMPL")
    library.impl("median", lambda x: x.sum(), "CPU")
    opsift.enable()
    torch.ones(3).median()
    sys.exit(int(sys.argv[1]))
"""


@pytest.mark.parametrize(("own_status", "status"), [(0, MISMATCH_STATUS), (7, 7)])
def test_a_mismatch_is_shown_and_fails_a_program_that_succeeded(command, write, own_status, status):
    result = command("run", "--compare", write("script.py", WRONG_STOCK), own_status)
    assert result.returncode == status
    assert re.search(r"Verdict: differs\.\nMISMATCH in median: .*\n.*script\.py:8", result.stderr)


def test_the_report_of_changed_ties_as_text_and_as_json(command, write, tmp_path):
    write("site-packages/metrics.py", "def best(scores):\n    return scores.topk(5).indices")
    script = """
        import torch, metrics
        metrics.best(torch.ones(100))
        torch.ones(4).half().histc()
    """
    options = "--compare", "--json", "report.json", write("a\x1b[2J.py", script)
    result = command("run", *options, first_in_path=[tmp_path / "site-packages"])
    assert result.returncode == 0
    assert re.match(r"\nopsift (saved|cost) .* that the program takes under stock", result.stderr)
    assert "Verdict: differs only among ties." in result.stderr
    assert "a\\x1b[2J.py:3, in metrics.py:2" in result.stderr
    assert "--exclude topk" in result.stderr

    report = json.loads((tmp_path / "report.json").read_text())
    assert report["comparison"]["verdict"] == "differs only among ties"
    assert (report["exit_status"], report["operators"]["topk"]["ties"]) == (0, 1)
    assert "histc" in [each["operator"] for each in report["comparison"]["unserved"]]


def test_the_example_is_served_and_prints_what_stock_prints(command, tmp_path, monkeypatch, capsys):
    generator = torch.Generator().manual_seed(0)
    weight = torch.randn(300, 200, generator=generator) * torch.rand(300, 1, generator=generator)
    checkpoint = tmp_path / "model.safetensors"
    save_file({"layer.weight": weight, "layer.bias": torch.ones(300)}, checkpoint)
    monkeypatch.setattr(sys, "argv", [str(EXAMPLE), str(checkpoint)])
    runpy.run_path(str(EXAMPLE), run_name="__main__")

    result = command("run", "--compare", EXAMPLE, checkpoint)
    assert (result.returncode, result.stdout) == (0, capsys.readouterr().out)
    assert "MISMATCH" not in result.stderr
    for name in ("kthvalue", "where", "nonzero", "index_fill", "stack", "pack_padded_sequence"):
        assert re.search(rf"\n{name} +[1-9]", result.stderr)
