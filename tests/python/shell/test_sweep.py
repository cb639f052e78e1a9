import json
from xml.etree import ElementTree

import pytest

from opsift._bench import catalog
from opsift._bench.cases.draw import Draw
from opsift._bench.measuring import sweep
from opsift._bench.measuring.trial import Trial
from opsift._bench.reports.chart import chart


def names(seed, operators=()):
    return [drawn.name for drawn in sweep.draw_cases(seed, 60, operators, most_threads=2)]


def test_a_case_depends_only_on_the_seed_and_its_number():
    assert names(1) == names(1) != names(2)
    assert names(1, ["topk", "sort"]) == [
        name for name in names(1) if name.startswith(("topk ", "sort "))
    ]


def test_sizes_span_the_whole_range():
    counts = [Draw(str(seed)).elements for seed in range(2000)]
    assert {len(str(count)) for count in counts} == set(range(2, 9))


@pytest.mark.parametrize("operator", sweep.draw_functions())
def test_all_contenders_give_the_same_result_on_drawn_cases(operator):
    for seed in range(8):
        draw = Draw(str(seed))
        draw.elements = 300
        trial = Trial(catalog.family(operator).draw(draw))
        if trial.fits_numpy:
            assert trial.numpy_call(with_out=False) is not None
            assert trial.is_right(trial.arrays_call(with_out=False))


def test_a_sweep_lists_its_worst_cases(command):
    run = command("bench", "--sweep", "3", "--cases", "3")
    assert run.returncode == 0
    assert "worst against the peer" in run.stdout
    assert "3 cases: " in run.stdout


def test_the_chart_has_a_bar_for_each_group_and_keeps_names_as_text(tmp_path):
    groups = [
        {"group": "a<b & c", "over_peer": 10.0, "over_torch": 100.0},
        {"group": "slow", "over_peer": 0.5, "over_torch": None},
    ]
    results = tmp_path / "results.json"
    results.write_text(json.dumps({"machine": {"processor": "<x>"}, "groups": groups}))
    elements = list(ElementTree.fromstring(chart(results)))
    assert {"a<b & c", "10.0x / 100.0x", "0.5x", "processor <x>"} <= {e.text for e in elements}
    *_, over_torch, over_peer, _, slow = (
        int(e.get("width")) for e in elements if e.get("class") in ("torch", "peer")
    )
    assert (over_torch, slow) == (2 * over_peer, 0)


def test_a_chart_of_something_else_is_an_error(command, tmp_path):
    (tmp_path / "other.json").write_text("[1, 2]")
    run = command("bench", "--chart", str(tmp_path / "other.json"))
    assert run.returncode == 2
    assert "holds no results" in run.stderr
