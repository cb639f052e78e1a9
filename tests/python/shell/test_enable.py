import pytest
import torch

import opsift

X = torch.arange(1000.0)
CALLS = {"kthvalue": lambda: X.kthvalue(3), "nonzero": X.nonzero}


@pytest.fixture(autouse=True)
def start_and_end_disabled():
    opsift.disable()
    yield
    opsift.disable()


def served_now():
    def count(name):
        return opsift.stats().get(name, {"served": 0})["served"]

    before = {name: count(name) for name in CALLS}
    for call in CALLS.values():
        call()
    return {name for name in CALLS if count(name) > before[name]}


def test_enable_lasts_until_disable():
    opsift.enable()
    assert served_now() == {"kthvalue", "nonzero"}
    opsift.disable()
    assert served_now() == set()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"only": ["kthvalue"]}, {"kthvalue"}),
        ({"only": "kthvalue"}, {"kthvalue"}),
        ({"only": []}, set()),
        ({"exclude": "kthvalue"}, {"nonzero"}),
        ({"only": ("kthvalue", "nonzero"), "exclude": ["nonzero"]}, {"kthvalue"}),
        ({"devices": "cpu"}, {"kthvalue", "nonzero"}),
        ({"devices": ()}, set()),
    ],
)
def test_options_replace_the_earlier_choice(options, expected):
    opsift.enable()
    opsift.enable(**options)
    assert served_now() == expected


def test_with_restores_the_state_before_it():
    with opsift.enable(only="kthvalue"):
        with pytest.raises(KeyError), opsift.enable(only="nonzero"):
            assert served_now() == {"nonzero"}
            raise KeyError
        assert served_now() == {"kthvalue"}
    assert served_now() == set()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"only": "kth"}, "unknown operator 'kth'.*kthvalue"),
        ({"exclude": ["matmul"]}, "unknown operator 'matmul'.*kthvalue"),
        ({"devices": "tpu"}, "unknown device 'tpu'.*cpu"),
    ],
)
def test_an_unknown_name_lists_the_choices_and_changes_nothing(options, message):
    opsift.enable(only="nonzero")
    with pytest.raises(ValueError, match=message):
        opsift.enable(**options)
    assert served_now() == {"nonzero"}


def test_stats_and_report_count_the_same_calls():
    with opsift.enable():
        X.kthvalue(3)
    entry = opsift.stats()["kthvalue"]
    assert set(entry) == {"served", "fallbacks"}
    row = next(line for line in opsift.report().splitlines() if line.startswith("kthvalue"))
    assert row.split()[1:3] == [str(entry["served"]), str(sum(entry["fallbacks"].values()))]


def test_the_counts_can_start_afresh():
    with opsift.enable(strict=True, compare=True):
        X.nonzero()
        opsift.reset_stats()
        assert opsift.stats() == {}
        X.kthvalue(3)
    assert opsift.stats() == {"kthvalue": {"served": 1, "fallbacks": {}}}
    assert "Verdict: identical" in opsift.report()
    opsift.reset_stats()
    assert opsift.report() == "opsift: none of its operators was called"


def test_a_notebook_shows_the_report_as_text():
    with opsift.enable(strict=True):
        X.kthvalue(3)
    report = opsift.report()
    assert isinstance(report, str)
    assert repr(report) == report
    assert "\n" in report


def test_only_enable_imports_torch(python):
    program = "import opsift, sys; opsift.disable(); opsift.report(); print(opsift.stats())"
    result = python("-c", f"{program}; print('torch' in sys.modules)")
    assert result.stdout.split() == ["{}", "False"]
