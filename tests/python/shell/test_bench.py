import dataclasses
import json
from functools import partial

import numpy as np
import pytest
import torch

import opsift
from opsift import _plugin
from opsift._bench import catalog
from opsift._bench.cases import data
from opsift._bench.cases.case import TINY_CALLS, Form, Group, Specialist, group
from opsift._bench.families import specialists
from opsift._bench.families.index.index_fill import fill_
from opsift._bench.families.layout.clone import contiguous
from opsift._bench.families.order import median, sort, unique
from opsift._bench.families.order.kthvalue import kthvalue
from opsift._bench.measuring import cores, floor
from opsift._bench.measuring.conditions import Comparison
from opsift._bench.measuring.cuda import CudaResult
from opsift._bench.measuring.measure import Result, measure
from opsift._bench.measuring.tensors import flatten
from opsift._bench.measuring.trial import Trial
from opsift._bench.reports import cores_output, cuda_output, output, summary

OPERATORS = [
    name for name in catalog.operators() if name not in (catalog.STEPS, catalog.SPECIALISTS)
]
CUDA_CASES = catalog.find_cuda_cases([], "", rows=12, cols=32)
# The `opsift` command, without the seconds that it idles before a first call.
OPSIFT_WITHOUT_IDLING = """
import sys
from opsift import _cli
from opsift._bench.measuring import conditions
conditions.IDLE_SECONDS = 0
sys.exit(_cli.main())
"""


def measured(operator, case):
    return list(measure(catalog.Entry(operator, group("group", 2, case), case), on_arrays=False))


def result(group, output="fresh", **seconds):
    return Result("where", group, 3, "case", output, True, None, {"opsift": 1.0, **seconds})


def test_json_has_every_contender_and_both_kinds_of_output(python):
    words = ["bench", "where", "-k", "broadcast row mask", "--threads", "1", "--json"]
    run = python("-c", OPSIFT_WITHOUT_IDLING, *words)
    assert run.returncode == 0, run.stderr
    assert "[1/1] where" in run.stderr
    document = json.loads(run.stdout)
    assert document["machine"]["threads"] == 1
    assert [case["output"] for case in document["cases"]] == ["fresh", "out="]
    for case in document["cases"]:
        seconds = case["seconds"]
        assert (case["correct"], case["not_served"]) == (True, None)
        assert set(seconds) == {"opsift", "torch", "numpy", "floor"}
        assert case["over_peer"] == min(seconds["torch"], seconds["numpy"]) / seconds["opsift"]
    assert document["groups"][0]["target"] == 3
    assert [each["condition"] for each in document["conditions"]] == ["first", "crowded"]
    assert all(each["opsift"] > 0 and each["torch"] > 0 for each in document["conditions"])


def test_a_case_that_misses_its_limit_is_flagged():
    comparisons = [
        Comparison(condition, "cat", case, opsift, torch)
        for condition, case, opsift, torch in [
            ("first", "slow", 1.0, 0.8),
            ("first", "fast", 1.0, 1.8),
            ("memory", "large", 180 << 20, 100 << 20),
            ("memory", "small", 178 << 20, 100 << 20),
        ]
    ]
    rows = [line.split() for line in output.as_tables({}, [], comparisons).splitlines()]
    assert ["cat", "1.20x"] in rows
    assert [row[0] for row in rows if "SLOWER" in row] == ["slow"]
    assert [row[1] for row in rows if "OVER" in row] == ["large"]


@pytest.mark.parametrize(
    ("operators", "text", "message"),
    [(["matmul"], "", "unknown operator 'matmul'.*kthvalue"), ([], "nothing", "no case has")],
)
def test_asking_for_no_known_case_is_an_error(operators, text, message):
    with pytest.raises(ValueError, match=message):
        catalog.find_entries(operators, text)


def test_every_served_operator_has_cases():
    assert set(_plugin.operators()) <= set(catalog.operators())


@pytest.mark.parametrize("operator", OPERATORS)
def test_numpy_gives_the_same_result_on_tiny_cases(operator):
    entries = catalog.entries(operator)
    assert len({entry.name for entry in entries}) == len(entries)
    trials = [Trial(entry.case) for entry in entries if entry.group.name == TINY_CALLS]
    assert trials
    for trial in trials:
        assert trial.numpy_call(with_out=False) is not None


def test_the_check_allows_another_tie_but_no_other_index():
    x = data.Data("ties", lambda: torch.tensor([5.0, 1.0, 1.0, 9.0]))
    trial = Trial(kthvalue("case", x, 1, dim=0))

    def accepts(index):
        return trial.is_right(partial(lambda: (torch.tensor(1.0), torch.tensor(index))))

    assert [accepts(index) for index in range(4)] == [False, True, True, False]


def test_a_wrong_result_is_flagged_and_not_timed():
    def calls_served(x):
        x.nonzero()
        return torch.tensor(opsift.stats().get("nonzero", {"served": 0})["served"])

    case = Form(calls_served, numpy=[])("case", data.normal(1000, dtype=torch.bfloat16))
    (wrong,) = measured("nonzero", case)
    assert (wrong.correct, wrong.seconds) == (False, {})
    assert "WRONG RESULT" in output.as_tables({}, [wrong])


def test_a_call_that_is_not_served_is_marked():
    case = Form(torch.neg, numpy=[])("case", data.normal(1000, dtype=torch.bfloat16))
    (unserved,) = measured("where", case)
    assert "not served: did not reach opsift" in output.as_tables({}, [unserved])


def test_means_take_the_faster_peer_and_keep_tiny_and_out_apart():
    results = [
        result(TINY_CALLS, torch=1.5, numpy=0.1),
        result("where", torch=8.0, numpy=2.0),
        result("where", torch=8.0),
        result("where", "out=", torch=0.5),
    ]
    where, tiny = summary.summarise(results)
    assert dataclasses.astuple(where)[2:8] == pytest.approx((4, 0.5, 8, 2, None, 1))
    assert (tiny.over_peer, tiny.slower_than_peer) == (pytest.approx(1.5), 0)
    assert output.as_tables({}, results).count("SLOWER") == 1


def test_a_floor_far_above_a_contender_is_marked():
    rows = [result("where", torch=2.0, floor=floor) for floor in (0.5, 50.0)]
    assert output.as_tables({}, rows).count("machine busy?") == 1


def test_the_floor_of_a_write_in_place_counts_only_what_changes():
    trial = Trial(fill_("case", data.normal(100, 64), 0, data.distinct(10, below=100), 0.0))
    assert floor.traffic(fill_, trial.arguments, trial.expected) == (10 * 8, 10 * 64 * 4)


@pytest.mark.parametrize("operator", OPERATORS)
def test_the_array_functions_give_the_same_result_on_tiny_cases(operator):
    for entry in catalog.find_entries([operator], " tiny ", on_arrays=True):
        trial = Trial(entry.case)
        assert trial.is_right_on_arrays(trial.arrays_call(with_out=False))


def test_the_peer_of_the_array_interface_is_numpy(command):
    run = command("bench", "--interface", "arrays", "take", "-k", "tiny", "--json")
    (case,) = json.loads(run.stdout)["cases"]
    assert (case["correct"], case["peer"], case["target"]) == (True, "numpy", 1)
    assert set(case["seconds"]) == {"opsift", "numpy"}


def copying(*specialists):
    return Form(torch.clone, numpy=[], specialists=specialists)("case", data.normal(1000))


def test_the_fastest_specialist_that_suits_is_timed_and_named():
    case = copying(
        Specialist("slow", lambda x: np.array(x.tolist(), x.dtype), lambda x: True),
        Specialist("quick", np.copy, lambda x: True),
        Specialist("absent", lambda x: x, lambda x: False),
    )
    (timed,) = measured("clone", case)
    assert (timed.specialist, "specialist" in timed.seconds) == ("quick", True)
    assert " quick " in output.as_tables({}, [timed])
    assert result("where", torch=8.0, numpy=4.0, specialist=2.0).over_peer == 2


def test_a_specialist_must_give_the_right_result():
    with pytest.raises(AssertionError, match="sloppy gives another result"):
        measured("clone", copying(Specialist("sloppy", np.negative, lambda x: True)))


def test_a_target_may_differ_on_one_thread():
    job = Group("job", 3, [], one_thread_target=2)
    assert [job.target_on(threads) for threads in (1, 2, 8)] == [2, 3, 3]


SPECIALISED = [
    sort.msort("msort", data.normal(7, 300).transposed()),
    sort.argsort("argsort", data.relu(7, 300), dim=1, descending=True),
    unique.values("unique", data.ids_in_runs(3000, count=20, run=10)),
    unique.unique("inverse", data.sparse_ids(3000, count=20), return_inverse=True),
    unique.unique("counts", data.integers(30, 100, below=20), return_counts=True),
    median.whole("median", data.normal(30, 100)),
    median.along("medians", data.normal(3, 7, 100), dim=-1),
    contiguous("transposing", data.normal(30, 100).transposed()),
    specialists.sorted_topk("topk", data.normal(7, 300), 75, dim=-1),
    specialists.blur("blur", data.integers(30, 100, below=256, dtype=torch.uint8), 3),
]


@pytest.mark.parametrize("case", SPECIALISED, ids=lambda case: case.label)
def test_installed_specialists_give_the_same_result_and_keep_their_input(case):
    trial = Trial(case)
    before = trial.arguments[0].clone()
    assert trial.is_right_on_arrays(trial.arrays_call(with_out=False))
    if trial.specialist_call(with_out=False) is None:
        pytest.skip("no specialist for it is installed")
    assert trial.arguments[0].equal(before)


def test_the_benchmark_needs_no_specialist(python):
    hide = "import sys; sys.modules.update(cv2=None, pandas=None, pyarrow=None)"
    words = ["bench", "unique", "-k", "one batch", "--measure", "warm", "--json"]
    run = python("-c", hide + OPSIFT_WITHOUT_IDLING, *words)
    (case,) = json.loads(run.stdout)["cases"]
    assert (case["correct"], case["specialist"]) == (True, None)


@pytest.mark.parametrize("operator", OPERATORS)
def test_every_operator_is_in_the_many_core_model(operator):
    assert catalog.find_many_core_entries([operator], "")


def test_the_model_says_that_it_is_one(command):
    run = command("bench", "--measure", "cores", "--threads", "8", "count_nonzero", "--json")
    document = json.loads(run.stdout)
    (case,) = document["cases"]
    assert "ignores memory bandwidth" in document["model"]
    assert (case["correct"], case["tasks"]) == (True, 8)
    assert case["in_turn"] / 8 < case["modelled"] < case["in_turn"]


def test_the_model_flags_what_misses_a_target():
    results = [
        cores.Scaling("sort", case, 32, True, 1.0, in_turn, modelled)
        for case, in_turn, modelled in [
            ("good", 1.4, 0.06),
            ("serial", 1, 0.5),
            ("busy", 1.6, 0.05),
        ]
    ]
    lines = cores_output.as_table({}, results).splitlines()
    assert [line.split()[1] for line in lines if "below target" in line] == ["serial"]
    assert [line.split()[1] for line in lines if "too much work" in line] == ["busy"]


def test_the_options_load_neither_pytorch_nor_numpy(python):
    run = python("-c", "import sys, opsift._bench.options; print(*sys.modules)")
    assert run.returncode == 0, run.stderr
    assert not {"torch", "numpy"} & set(run.stdout.split())


@pytest.mark.parametrize(("operator", "case"), CUDA_CASES, ids=[name for name, _ in CUDA_CASES])
def test_a_cuda_case_reaches_its_operator_when_run_on_the_cpu(operator, case):
    trial = Trial(case)
    opsift.reset_stats()
    plugin = partial(opsift.enable, only=operator, strict=True)
    assert trial.is_right(trial.torch_call(None), plugin)
    assert any(counts["served"] for counts in opsift.stats().values())


def test_a_cuda_case_makes_all_but_its_lengths_on_the_device():
    for operator, case in CUDA_CASES:
        with torch.device("meta"):
            tensors = flatten(data.make_all(case.arguments))
        on_cpu = [tensor.dtype for tensor in tensors if not tensor.is_meta]
        assert on_cpu == ([torch.int64] if "pack" in operator else []), operator


def test_cuda_results_show_a_wrong_one():
    results = [CudaResult("topk", "rows", correct, 1.0, 2.0, 0.5) for correct in (True, False)]
    *_, right, wrong = cuda_output.as_table("GPU", 1e12, results).splitlines()
    assert "2.00x" in right
    assert "WRONG" in wrong
    assert not json.loads(cuda_output.as_json("GPU", 1e12, results))["results"][1]["correct"]
