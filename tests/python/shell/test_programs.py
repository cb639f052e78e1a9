"""`opsift bench --programs`. The real libraries are an extra, so most tests do without them."""

import json

import pytest

from opsift._bench import catalog
from opsift._bench.measuring.programs import ProgramResult
from opsift._bench.reports import programs_output

SCRIPT = """
    import sys, torch, opsift
    from opsift._bench import command
    from opsift._bench.programs import Program

    class Sorting(Program):
        name, description, target = "sorting", "", 1000

        def turn(self):
            return torch.randn(1000).sort().values

    class Wrong(Sorting):
        def turn(self):
            return super().turn() + ("sort" in opsift.stats())

    class Absent(Sorting):
        libraries = ("no_such_library",)

    class Broken(Sorting):
        libraries = ("broken",)

    if __name__ == "__main__":
        sys.exit(command.run_programs([Sorting, Wrong, Absent, Broken], 1, as_json=True))
"""


def test_a_program_is_timed_found_wrong_or_skipped(python, write):
    write("broken.py", "raise AttributeError('too old')")
    run = python(write("script.py", SCRIPT))
    assert run.returncode == 1, run.stderr
    right, wrong, absent, broken = json.loads(run.stdout)["programs"]
    assert right["correct"]
    assert right["over_torch"] == right["seconds"]["torch"] / right["seconds"]["opsift"]
    assert (wrong["correct"], wrong["seconds"]) == (False, {})
    assert absent["skipped"] == "no_such_library is not installed"
    assert broken["skipped"] == "broken does not import: too old"


def test_the_table_flags_what_misses_its_target():
    results = [
        ProgramResult(name, "", target, skipped, True, seconds)
        for name, target, skipped, seconds in [
            ("quick", 2, None, {"opsift": 1.0, "torch": 2.5}),
            ("slow", 3, None, {"opsift": 1.0, "torch": 2.5}),
            ("absent", 3, "peft is not installed", {}),
        ]
    ]
    lines = programs_output.as_table({}, results).splitlines()
    assert [line.split()[0] for line in lines if "below target" in line] == ["slow"]
    assert [line.split()[0] for line in lines if "skipped: peft" in line] == ["absent"]


def test_an_unknown_program_is_an_error():
    with pytest.raises(ValueError, match=r"unknown program 'sort'.*pruning"):
        catalog.find_programs(["sort"])


@pytest.mark.slow
def test_every_program_that_can_run_gives_stocks_result(command):
    run = command("bench", "--programs")
    print(run.stdout)
    assert run.returncode == 0, run.stderr
