"""opsift.distributed against a stable sort of all the data in one process."""

import itertools
import math
from functools import partial

import pytest
import ranks as on_rank
import torch

import opsift
from opsift.distributed import _operators, kthvalue, quantile, topk, topk_share
from opsift.distributed._operators import DTYPES

# With these a few thousand elements take several rounds, and then many brackets miss.
SMALL_SAMPLE = {"SAMPLE_SIZE": 256, "CHUNK_LENGTH": 700}
POOR_SAMPLE = {"SAMPLE_SIZE": 256, "PIVOT_DEVIATIONS": 0.3}


@pytest.fixture(scope="module", params=[2, 4], ids=lambda count: f"{count}-ranks")
def ranks(request, tmp_path_factory):
    group = on_rank.Ranks(request.param, tmp_path_factory.mktemp("group"))
    yield group
    group.close()


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def deal(whole, count):
    """Uneven lists of tensors, some of them empty, for `count` ranks."""
    cuts = torch.randint(len(whole) + 1, (2 * count,)).sort().values.tolist()
    pieces = [piece.clone() for piece in whole.tensor_split([cuts[0], *cuts])]
    ends = [0, *sorted(torch.randint(len(pieces) + 1, (count - 1,)).tolist()), len(pieces)]
    return [pieces[first:last] for first, last in itertools.pairwise(ends)]


def results(ranks, function, shards, *arguments, around=None, **options):
    calls = [partial(function, own, *arguments, **options) for own in shards]
    outcomes = ranks.run([partial(around, call) for call in calls] if around else calls)
    for outcome in outcomes:
        if isinstance(outcome, Exception):
            raise outcome
    return outcomes


def assert_same_bits(actual, expected):
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    as_bytes = [tensor.reshape(-1).clone().view(torch.uint8) for tensor in (actual, expected)]
    assert torch.equal(*as_bytes), (actual, expected)


def assert_values_at(answer, whole, indices):
    assert_same_bits(answer.indices, indices)
    assert_same_bits(answer.values, whole[indices])


def check_kthvalue(ranks, whole, shards, ks, around=None):
    order = whole.argsort(stable=True)
    for k in ks:
        for answer in results(ranks, kthvalue, shards, k, around=around):
            assert_values_at(answer, whole, order[k - 1])


def check_topk(ranks, whole, shards, k, largest, around=None):
    best = whole.argsort(stable=True, descending=largest)[:k].clone()
    for answer in results(ranks, topk, shards, k, largest=largest, around=around):
        assert_values_at(answer, whole, best)
    shares = results(ranks, topk_share, shards, k, largest=largest, around=around)
    chosen, start = [], 0
    for piece, positions in zip(itertools.chain(*shards), itertools.chain(*shares), strict=True):
        chosen += (positions + start).tolist()
        start += piece.numel()
    assert sorted(chosen) == sorted(best.tolist())


def drawn_from(values, length):
    return torch.tensor(values)[torch.randint(len(values), (length,))]


PATTERNS = {
    "random": torch.randn,
    "constant": lambda n: torch.full([n], 2.5),
    "few values": lambda n: torch.randint(5, (n,)).float(),
    "zeros and NaNs": partial(drawn_from, [0.0, -0.0, math.nan, -math.nan, math.inf, -math.inf, 1]),
    "mostly -inf": lambda n: torch.randn(n).where(torch.rand(n) < 0.01, -math.inf),
    "rising": lambda n: torch.arange(n).float(),
    "falling": lambda n: -torch.arange(n).float(),
    "in step with the sample": lambda n: torch.randn(n) + 100 * (torch.arange(n) % 20 == 0),
}


@pytest.mark.parametrize("pattern", PATTERNS)
def test_patterns(ranks, pattern):
    length = 20 * SMALL_SAMPLE["SAMPLE_SIZE"]
    whole = PATTERNS[pattern](length)
    shards = deal(whole, ranks.count)
    around = partial(on_rank.searching_with, SMALL_SAMPLE)
    check_kthvalue(ranks, whole, shards, [1, length // 2, length - 1000, length], around)
    check_topk(ranks, whole, shards, length // 2, True, around)
    check_topk(ranks, whole, shards, 200, False, around)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_bit_of_every_dtype_counts(ranks, dtype):
    """Random bits, with neighbours that no narrower or floating type tells apart."""
    raw = torch.randint(2 if dtype == torch.bool else 256, (100, dtype.itemsize), dtype=torch.uint8)
    raw = raw.repeat(20, 1)
    raw[:, 0] ^= torch.randint(2, (2000,), dtype=torch.uint8)
    whole = raw.view(dtype).reshape(-1)
    shards = deal(whole, ranks.count)
    around = partial(on_rank.searching_with, SMALL_SAMPLE)
    check_kthvalue(ranks, whole, shards, [1, 777, 2000], around)
    check_topk(ranks, whole, shards, 300, True, around)


def test_brackets_that_miss(ranks):
    whole = torch.randn(3000, dtype=torch.float64)
    shards = deal(whole, ranks.count)
    around = partial(on_rank.searching_with, POOR_SAMPLE)
    check_kthvalue(ranks, whole, shards, [100, 1500, 2900], around)
    q = torch.arange(8, 24, dtype=torch.float64) / 32
    calls = [
        partial(on_rank.measured, partial(around, partial(quantile, own, q))) for own in shards
    ]
    for result, _, lengths in ranks.run(calls):
        assert_same_bits(result, whole.quantile(q))
        assert lengths.count(len(whole)) > len(q), "no bracket missed"


@pytest.mark.parametrize("pattern", ["random", "constant", "few values", "rising"])
def test_little_is_sent(ranks, pattern):
    whole = PATTERNS[pattern](1_000_000)
    index = whole.argsort(stable=True)[499_999]
    shards = deal(whole, ranks.count)
    for answer, sent, _ in results(ranks, kthvalue, shards, 500_000, around=on_rank.measured):
        assert_values_at(answer, whole, index)
        # A sample is 64 KiB. Three rounds do, unless a bracket misses.
        assert sent < whole.nbytes / 10


def test_every_k_of_a_short_vector(ranks):
    whole = torch.tensor([1, 0.0, math.nan, -0.0, 1, -2, math.nan])
    shards = deal(whole, ranks.count)
    check_kthvalue(ranks, whole, shards, range(1, 8))
    for k in range(8):
        check_topk(ranks, whole, shards, k, largest=k % 2 == 0)


@pytest.mark.parametrize("interpolation", ["linear", "lower", "higher", "midpoint", "nearest"])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float64], ids=str)
def test_quantile(ranks, dtype, interpolation):
    whole = torch.randn(2003, dtype=dtype)
    q = torch.tensor([0, 0.25, 0.5, 0.75, 0.90625, 1], dtype=dtype)
    around = partial(on_rank.searching_with, SMALL_SAMPLE)
    shards = deal(whole, ranks.count)
    for result in results(ranks, quantile, shards, q, interpolation=interpolation, around=around):
        assert_same_bits(result, whole.quantile(q, interpolation=interpolation))


def test_quantile_edges(ranks):
    def of(whole, q, **options):
        return results(ranks, quantile, deal(whole, ranks.count), q, **options)[-1]

    one_nan = torch.randn(50000)
    one_nan[123] = math.nan
    assert of(one_nan, [0, 0.5]).isnan().tolist() == [True, True]
    assert_same_bits(of(torch.tensor([3.0]), 0.7), torch.tensor(3.0))
    assert_same_bits(of(torch.tensor([3.0]), []), torch.empty(0))
    assert of(torch.tensor([-3e38, 3e38]), 0.5) == 0
    unbounded = torch.tensor([1, math.inf, math.inf])
    assert of(unbounded, [0, 0.25, 0.75, 1]).tolist() == [1, math.inf, math.inf, math.inf]
    assert of(torch.arange(101.0).log(), 0.01) == -math.inf  # its rank is just below 1
    zeros = torch.tensor([0.0, -0.0, 0.0])
    assert_same_bits(of(zeros, [0, 0.5, 1], interpolation="lower"), zeros)
    large = torch.arange(5) + 2**62
    assert_same_bits(of(large, 0.75, interpolation="nearest"), large[3])


def awkward_tensors():
    grid = torch.arange(24.0).reshape(2, 3, 4) % 5
    return (
        torch.nn.Parameter(grid.clone()),
        grid.permute(2, 0, 1),
        grid.reshape(-1)[::3],
        torch.tensor(2.0),
        torch.tensor(1.0).expand(3, 2),
        torch.complex(grid, grid).conj().imag,
        torch.empty(0, 4, dtype=torch.int8),
    )


def test_layouts_and_ranks_with_nothing(ranks):
    whole = torch.cat([each.detach().reshape(-1) for each in awkward_tensors()])
    best = whole.argsort(stable=True, descending=True)[:80].clone()
    holder = partial(on_rank.with_shards_from, awkward_tensors, partial(topk, k=80))
    others = [partial(topk, nothing, 80) for nothing in (None, [], torch.empty(0))]
    for answer in ranks.run([*others[: ranks.count - 1], holder]):
        assert_values_at(answer, whole, best)
        assert not answer.values.requires_grad


def test_with_the_plugin_enabled(ranks):
    with opsift.enable():  # so that the ranks find the adapter compiled
        pass
    whole = torch.randint(100, (40000,)).float()
    shards = deal(whole, ranks.count)
    check_kthvalue(ranks, whole, shards, [12345], on_rank.under_plugin)
    check_topk(ranks, whole, shards, 500, True, on_rank.under_plugin)
    for result in results(ranks, quantile, shards, 0.5, around=on_rank.under_plugin):
        assert_same_bits(result, whole.quantile(0.5))


def test_results_are_ordinary_tensors():
    vector = torch.tensor([2.0, 1.0])
    for result in (*_operators.topk(vector, 1, True), *_operators.sort(vector, False)):
        assert result.untyped_storage().resizable()


def test_leaves_the_random_state_alone(ranks):
    shards = deal(torch.randn(40000), ranks.count)
    assert all(results(ranks, kthvalue, shards, 5, around=on_rank.keeps_random_state))


def test_subgroup(ranks):
    members = list(range(1, ranks.count))
    shards = [torch.tensor([10.0 * rank, -1.0 * rank]) for rank in range(ranks.count)]
    calls = [partial(on_rank.in_subgroup, members, partial(kthvalue, own, 1)) for own in shards]
    outsider, *answers = ranks.run(calls)
    assert isinstance(outsider, ValueError)
    assert "not a member" in str(outsider)
    for answer in answers:
        assert_values_at(answer, torch.cat(shards[1:]), torch.tensor(2 * len(members) - 1))


class Wrapper(torch.Tensor):
    """Like a DTensor, whose elements are not where data_ptr() says."""

    @classmethod
    def __torch_dispatch__(cls, *arguments):
        raise NotImplementedError


def make_wrapper():
    return torch.Tensor._make_wrapper_subclass(Wrapper, [4])


X = torch.arange(4.0)
KTH, MEDIAN, TOP = partial(kthvalue, X, 2), partial(quantile, X, 0.5), partial(topk, X, 2)


def assert_all_raise(ranks, calls, kind, words):
    errors = ranks.run(calls)
    assert [type(error) for error in errors] == [kind] * ranks.count, errors
    assert len(set(map(str, errors))) == 1
    assert words in str(errors[0])
    # No rank is left a message behind.
    assert [answer.values for answer in ranks.run([KTH] * ranks.count)] == [0] * ranks.count
    return str(errors[0])


@pytest.mark.parametrize(
    ("good", "bad", "kind", "words"),
    [
        (KTH, partial(kthvalue, X, 3), ValueError, "k is 2 on rank 0, but 3"),
        (KTH, partial(kthvalue, X, 2.0), TypeError, "k must be an integer"),
        (KTH, partial(kthvalue, 5, 2), TypeError, "shards must be a tensor"),
        (KTH, partial(kthvalue, [X, "x"], 2), TypeError, "shards[1] must be a tensor"),
        (KTH, partial(kthvalue, X.double(), 2), TypeError, "torch.float64"),
        (KTH, partial(kthvalue, [X, X.int()], 2), TypeError, "one dtype"),
        (KTH, partial(kthvalue, X.cfloat(), 2), TypeError, "no order"),
        (KTH, partial(kthvalue, X.to("meta"), 2), ValueError, "on meta"),
        (
            KTH,
            partial(on_rank.with_shards_from, X.to_sparse, partial(kthvalue, k=2)),
            TypeError,
            "dense",
        ),
        (
            KTH,
            partial(on_rank.with_shards_from, make_wrapper, partial(kthvalue, k=2)),
            TypeError,
            "Wrapper",
        ),
        (KTH, TOP, ValueError, "the operator is 'kthvalue' on rank 0, but 'topk'"),
        (KTH, partial(on_rank.out_of_memory, KTH), MemoryError, "no memory"),
        (TOP, partial(TOP, largest=False), ValueError, "largest is True on rank 0"),
        (TOP, partial(TOP, largest="no"), TypeError, "largest must be"),
        (MEDIAN, partial(quantile, X, [0.5]), ValueError, "q is 0.5 on rank 0"),
        (MEDIAN, partial(quantile, X, math.nan), ValueError, "within [0, 1]"),
        (MEDIAN, partial(quantile, X, [[0.5]]), ValueError, "0-d or 1-D"),
        (MEDIAN, partial(quantile, X, "half"), TypeError, "q must be a number"),
        (MEDIAN, partial(MEDIAN, interpolation="cubic"), ValueError, "'cubic'"),
    ],
)
def test_a_fault_on_one_rank_raises_on_all(ranks, good, bad, kind, words):
    message = assert_all_raise(ranks, [good] * (ranks.count - 1) + [bad], kind, words)
    assert f"on rank {ranks.count - 1}" in message


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (partial(kthvalue, X, 0), ValueError, "k is 0, outside"),
        (partial(kthvalue, None, 1), ValueError, "[1, 0]"),
        (partial(topk, X, 2**70), ValueError, "outside"),
        (partial(topk_share, X, -1), ValueError, "k is -1"),
        (partial(quantile, [], 0.5), ValueError, "no rank holds an element"),
        (partial(quantile, X.bfloat16(), 0.5), TypeError, "float32 or float64"),
    ],
)
def test_a_call_that_has_no_answer(ranks, call, kind, words):
    assert_all_raise(ranks, [call] * ranks.count, kind, words)
