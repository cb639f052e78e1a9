import pytest
import torch

import opsift

from ..support.compare import check_all, counted
from .test_accumulate import entries, inexact

SHAPES = [(1, (7,)), (1, (900, 19)), (2, (5, 7)), (2, (30, 40, 3))]
DTYPES = [torch.float32, torch.float64, torch.bfloat16, torch.int32, torch.complex64]


def parts(sparse_dims, shape, count, dtype):
    indices = torch.stack(
        [entries(size, count).roll(dim) for dim, size in enumerate(shape[:sparse_dims])]
    )
    values = (inexact(count, *shape[sparse_dims:]) * 9).to(dtype)
    return indices, values, shape


def sparse(indices, values, shape):
    return torch.sparse_coo_tensor(indices, values, shape, check_invariants=False)


def served_calls(function, *args):
    """The results must be stock's, whoever takes the call."""
    before = counted("served", "sparse")
    check_all(function, [(args, {})], function)
    return counted("served", "sparse") - before


def coalesce(*arguments):
    result = sparse(*arguments).coalesce()
    assert result.is_coalesced()
    return result.indices(), result.values()


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("count", [0, 1, 1000, 32_767, 32_768])
@pytest.mark.parametrize(("sparse_dims", "shape"), SHAPES)
def test_coalesce(sparse_dims, shape, count, dtype):
    served = served_calls(coalesce, *parts(sparse_dims, shape, count, dtype))
    assert served or dtype != torch.int32 or count < 2


def test_coalesce_keeps_a_negative_zero():
    served_calls(coalesce, torch.arange(40_000)[None], -torch.zeros(40_000), (40_000,))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("count", [0, 1, 1000])
@pytest.mark.parametrize(("sparse_dims", "shape"), SHAPES)
def test_adding_to_a_dense_tensor(sparse_dims, shape, count, dtype):
    def add(dense, alpha, *arguments):
        other = sparse(*arguments)
        return (
            dense.add(other, alpha=alpha),
            dense.add_(other, alpha=alpha),
            dense.add(other.coalesce(), alpha=alpha),
        )

    dense, arguments = inexact(*shape, seed=1).to(dtype), parts(sparse_dims, shape, count, dtype)
    assert served_calls(add, dense, 1, *arguments) >= 3 or dtype in (
        torch.bfloat16,
        torch.complex64,
    )
    served_calls(add, dense, -0.3, *arguments)
    served_calls(add, dense.transpose(0, -1).contiguous().transpose(0, -1), 2, *arguments)


def test_a_bad_index_writes_nothing():
    dense = torch.zeros(3)
    with opsift.enable(), pytest.raises(IndexError, match="index 3"):
        dense.add_(sparse(torch.tensor([[0, 3]]), torch.ones(2), (3,)))
    assert not dense.any()


def test_compare_mode_judges_sparse_tensors():
    before = counted("compared", "sparse"), counted("mismatches")
    with opsift.enable(compare=True):
        other = sparse(*parts(2, (5, 7), 100, torch.int64))
        torch.ones(5, 7, dtype=torch.int64).add_(other.coalesce())
    assert (counted("compared", "sparse"), counted("mismatches")) == (before[0] + 2, before[1])
