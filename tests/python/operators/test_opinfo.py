"""PyTorch's own samples of each operator, from the OpInfo database in the installed package."""

import collections
import itertools

import pytest
import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map_only

import opsift

from .find.test_mode import stable_mode
from .order.test_kthvalue import stable_kthvalue
from .order.test_median import stable_median
from .order.test_sort import stable
from .order.test_topk import stable_topk
from .support.compare import check_all, counted, on_one_thread

OVERRIDDEN = """
    aminmax argmax argmin cummax cummin max min mode
    all any bincount histc histogram sum
    cat clone count_nonzero gather index_copy index_fill index_put index_select kthvalue
    masked_fill masked_scatter masked_select median nanmedian nanquantile nonzero quantile scatter
    sort stack take topk unique unique_consecutive where
    bucketize cumsum isin repeat_interleave searchsorted
    index_add index_reduce scatter_add scatter_reduce
"""
# With the family that serves each.
BUILT_ON_THOSE = {
    "__getitem__": "index",
    "argsort": "sort",
    "argwhere": "nonzero",
    "contiguous": "clone",
    "msort": "sort",
    "nn.functional.one_hot": "one_hot",
    "take_along_dim": "gather",
    **dict.fromkeys(["column_stack", "dstack", "hstack", "vstack"], "cat"),
}
FAMILIES = {name: name for name in OVERRIDDEN.split()} | BUILT_ON_THOSE
# max and min are also the names of two operators that are not ours.
OTHER_VARIANTS = {"binary", "reduction_no_dim"}
OPERATORS = [
    op for op in op_db if op.name in FAMILIES and op.variant_test_name not in OTHER_VARIANTS
]

KNOWN_FALLBACKS = [
    "BFloat16",  # in a histogram
    "Half",
    # Newer releases promote these to a complex bfloat16, which opsift lacks.
    "where: a is bfloat16 and b is complex128, which have no common dtype",
    "where: a is complex128 and b is bfloat16, which have no common dtype",
]
EXPECTED_FATES = {"served", "not ours", "refused by both"} | {
    f"left to stock ({reason})" for reason in KNOWN_FALLBACKS
}

QUICK_SAMPLES = 12

each_operator = pytest.mark.parametrize("op", OPERATORS, ids=lambda op: op.full_name)


def topk_by_the_tie_rule(tensor, k, dim=-1, largest=True, sorted=True, **out):
    return stable_topk(tensor, k, dim, largest, sorted, **out)


def nanmedian_by_the_tie_rule(tensor, *args, **kwargs):
    if args or "dim" in kwargs:
        return stable_median("nanmedian", tensor, *args, **kwargs)
    return torch.nanmedian(tensor, **kwargs)


def sort_by_the_tie_rule(function):
    def sort(tensor, *args, **kwargs):
        return stable(function)(tensor, **dict(zip(["dim", "descending"], args)), **kwargs)  # noqa: B905

    return sort


REFERENCES = {
    "kthvalue": stable_kthvalue,
    "mode": stable_mode,
    "topk": topk_by_the_tie_rule,
    "nanmedian": nanmedian_by_the_tie_rule,
    "sort": sort_by_the_tie_rule(torch.sort),
    "argsort": sort_by_the_tie_rule(torch.argsort),
}


@pytest.fixture(scope="module")
def tally(record_testsuite_property):
    """What became of the calls. It is printed under -s, and recorded under --junitxml."""
    counts = collections.Counter()
    yield counts
    print(f"\nOpInfo calls: {dict(counts)}")
    for outcome, count in counts.items():
        record_testsuite_property(f"OpInfo calls {outcome}", count)


def call_of(sample):
    return (sample.input, *sample.args), sample.kwargs


def zeros_with_gaps(tensor):
    """Made as bytes, since PyTorch cannot fill every dtype."""
    pairs = torch.zeros(*tensor.shape, 2 * tensor.element_size(), dtype=torch.uint8)
    return pairs.view(tensor.dtype)[..., 1]


def scattered(tensor):
    return zeros_with_gaps(tensor).copy_(tensor)


def with_outs(op, call):
    """The call with an out= that is empty, and with one that has gaps."""
    args, kwargs = call
    try:
        results = op(*args, **kwargs)
    except (RuntimeError, IndexError, TypeError):
        return
    for make in (lambda result: result.new_empty(0), zeros_with_gaps):
        outs = tuple(map(make, tree_leaves(results)))
        yield args, {**kwargs, "out": outs if len(outs) > 1 else outs[0]}


def check_samples(op, samples, tally):
    calls = [call_of(sample) for sample in samples]
    variants = calls + [tree_map_only(torch.Tensor, scattered, call) for call in calls]
    outs = [each for call in calls for each in with_outs(op, call)] if op.supports_out else []
    reference = on_one_thread(REFERENCES.get(op.name, op.op))
    tally["samples"] += len(calls)
    fates = check_all(op.op, variants + outs, reference)
    if op.inplace_variant:
        fates += check_all(op.inplace_variant, variants, on_one_thread(op.inplace_variant))
    tally.update(fates)
    assert set(fates) <= EXPECTED_FATES


def check_derivatives(op, sample, tally):
    """By finite differences, in both modes and to the second order."""
    leaves, structure = torch.utils._pytree.tree_flatten(call_of(sample))
    places = [i for i, each in enumerate(leaves) if getattr(each, "requires_grad", False)]

    def function(*inputs):
        given = dict(zip(places, inputs, strict=True))
        args, kwargs = structure.unflatten([given.get(i, each) for i, each in enumerate(leaves)])
        result = op.gradcheck_wrapper(op.op, *args, **kwargs)
        return sample.output_process_fn_grad(result)

    inputs = [leaves[i] for i in places]
    options = {"fast_mode": True, "nondet_tol": op.gradcheck_nondet_tol}
    with opsift.enable():
        torch.autograd.gradcheck(
            function,
            inputs,
            check_forward_ad=op.supports_forward_ad,
            check_batched_grad=op.check_batched_grad,
            **options,
        )
        if op.supports_gradgrad:
            torch.autograd.gradgradcheck(
                function, inputs, check_fwd_over_rev=op.supports_fwgrad_bwgrad, **options
            )
    tally["checked for derivatives"] += 1


def test_the_database_knows_every_name():
    assert {op.name for op in OPERATORS} == set(FAMILIES)


@each_operator
def test_first_samples(op, tally):
    for dtype in {torch.float32, torch.int8} & op.supported_dtypes("cpu"):
        check_samples(op, itertools.islice(op.sample_inputs("cpu", dtype), QUICK_SAMPLES), tally)


@pytest.mark.parametrize(
    "op", [op for op in OPERATORS if op.error_inputs_func], ids=lambda op: op.full_name
)
def test_error_inputs(op, tally):
    for case in op.error_inputs("cpu"):
        args, kwargs = call_of(case.sample_input)
        with opsift.enable(), pytest.raises(case.error_type, match=case.error_regex or None):
            op(*args, **kwargs)
        # Strict mode serves more dtypes, and has its own words for an overlap.
        with opsift.enable(strict=True), pytest.raises(case.error_type):
            op(*args, **kwargs)
        tally["error inputs"] += 1


@pytest.mark.slow
@each_operator
def test_reference_samples_in_every_dtype(op, tally):
    for dtype in sorted(op.supported_dtypes("cpu"), key=str):
        check_samples(op, op.reference_inputs("cpu", dtype), tally)


@pytest.mark.slow
@pytest.mark.parametrize(
    "op",
    [op for op in OPERATORS if op.supports_autograd and op.name != "sum"],
    ids=lambda op: op.full_name,
)
def test_derivatives(op, tally):
    before = counted("served", FAMILIES[op.name])
    for dtype in {torch.float64, torch.complex128} & op.supported_backward_dtypes("cpu"):
        for sample in op.sample_inputs("cpu", dtype, requires_grad=True):
            check_derivatives(op, sample, tally)
    assert counted("served", FAMILIES[op.name]) > before
