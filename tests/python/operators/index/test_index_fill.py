import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.tensors import COMMON, EVERY_DTYPE, INF, NAN, make

IN_PLACE = torch.Tensor.index_fill_
both_forms = pytest.mark.parametrize("form", [torch.index_fill, IN_PLACE], ids=["new", "in-place"])

newer_range_check = pytest.mark.xfail(
    some.HAS_OLD_RANGE_CHECK, reason="opsift follows PyTorch 2.14 at this edge", strict=True
)

FIRST = torch.tensor([0])


@st.composite
def slices(draw, tensors):
    tensor = draw(tensors)
    dim = draw(some.dims(tensor.ndim))
    size = tensor.shape[dim] if tensor.ndim else 1
    positions = draw(st.lists(st.integers(-size, size - 1), max_size=12)) if size else []
    index = torch.tensor(positions, dtype=torch.int64)
    if len(positions) == 1 and draw(st.booleans()):
        index = index[0]
    return tensor, dim, draw(some.layouts_of(index))


@both_forms
@given(slices(some.tensors(writable=True)), st.sampled_from([0, 1, 100, True]))
def test_leaves_other_elements_alone(form, arguments, value):
    # Stock's copy rewrites bool bytes above 1.
    check("index_fill", form, *arguments, value, exact=arguments[0].dtype != torch.bool)


@both_forms
@given(slices(some.tensors()), st.one_of(some.numbers, some.tensors(())))
def test_any_value(form, arguments, value):
    check("index_fill", form, *arguments, value, exact=False)


@given(slices(some.tensors()), st.data())
def test_out(arguments, data):
    tensor = arguments[0]
    out = data.draw(some.outs(tensor.shape, tensor.dtype))
    check("index_fill", torch.ops.aten.index_fill, *arguments, 1, out=out, exact=False)


@given(slices(some.differentiable()), st.one_of(st.just(2.5), some.differentiable(())))
def test_gradients(arguments, value):
    check("index_fill", with_gradients(torch.index_fill), *arguments, value)


def test_gradient_in_place():
    def fill_a_copy(tensor):
        return (tensor * 2).index_fill_(1, torch.tensor([2, -3]), 0)

    check("index_fill", with_gradients(fill_a_copy), make((2, 3)).requires_grad_())


def test_in_place_invalidates_a_saved_tensor():
    def overwrite_the_saved_result(tensor):
        return tensor.exp().index_fill_(0, FIRST, 0)

    function = with_gradients(overwrite_the_saved_result)
    check_raises(RuntimeError, "index_fill", function, make((3,)).requires_grad_())


@both_forms
@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(form, dtype):
    index = torch.tensor([3, -1, 3])
    result = check("index_fill", form, make((3, 70), dtype, "special"), 1, index, 1, exact=False)
    assert isinstance(result, torch.Tensor) or dtype not in COMMON


@both_forms
@pytest.mark.parametrize("dim", range(3))
def test_large(threads, form, dim):
    tensor = make((37, 61, 131), torch.float32, "bits")
    for step in (2, 30):
        check("index_fill", form, tensor, dim, torch.arange(-tensor.shape[dim], 9, step), -1.5)


@both_forms
@pytest.mark.parametrize(
    ("dtype", "value", "stored"),
    [
        pytest.param(torch.int8, 127.99, 127, marks=newer_range_check),
        (torch.int8, -1.9, -1),
        (torch.uint8, -255, 1),
        (torch.int64, 2**53 + 1, 2**53 + 1),
        (torch.float16, -INF, -INF),
        (torch.bool, 0.5, True),
        (torch.bool, NAN, True),
    ],
)
def test_value_is_stored_exactly(form, dtype, value, stored):
    assert check("index_fill", form, torch.zeros(1, dtype=dtype), 0, FIRST, value).item() == stored


@both_forms
@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        (torch.int8, 128),
        (torch.int8, -128.5),
        (torch.int8, torch.tensor(128)),
        (torch.uint8, -256),
        (torch.uint8, -0.5),
        (torch.int32, NAN),
        pytest.param(torch.int64, 2.0**63, marks=newer_range_check),
        (torch.float16, 65505),
        (torch.bfloat16, 3.4e38),
        (torch.float32, 1e39),
        (torch.float32, 1 + 0j),
        (torch.bool, 1j),
        (torch.float32, torch.ones(1)),
    ],
)
def test_bad_value(form, dtype, value):
    check_raises(RuntimeError, "index_fill", form, make((2,), dtype), 0, FIRST, value)


@both_forms
def test_fills_over_nan_and_infinity(form):
    tensor = torch.tensor([NAN, INF, -INF])
    assert check("index_fill", form, tensor, 0, torch.arange(3), 0).tolist() == [0, 0, 0]


@both_forms
@pytest.mark.parametrize(
    ("error", "shape", "dim", "index"),
    [
        (IndexError, (3, 2), 0, torch.tensor([0, 5, 2])),
        (IndexError, (2, 3), 1, torch.tensor([0, -4, 2])),
        (IndexError, (3,), 0, torch.tensor([0, 2**32])),
        (IndexError, (), 0, torch.tensor([0, 1])),
        (IndexError, (3,), 0, FIRST.int()),
        (IndexError, (3,), 1, FIRST),
        (RuntimeError, (3,), 0, FIRST[None]),
        (RuntimeError, (0, 3), 0, FIRST),
    ],
)
def test_bad_index_writes_nothing(form, error, shape, dim, index):
    check_raises(error, "index_fill", form, make(shape), dim, index, 1000)


@pytest.mark.parametrize("position", [5, -5])
def test_index_outside_a_view_but_inside_its_buffer(position):
    view = torch.zeros(8)[2:6]
    check_raises(IndexError, "index_fill", IN_PLACE, view, 0, torch.tensor([position]), 1)


@both_forms
def test_indices_go_unchecked_if_another_dimension_is_empty(form):
    assert check("index_fill", form, make((0, 3)), 1, torch.tensor([7]), 1).shape == (0, 3)


def test_expanded_target_warns_as_stock_does():
    target = torch.zeros(3).expand(2, 3)
    assert check("index_fill", IN_PLACE, target, 1, FIRST, 7).tolist() == [[7, 0, 0]] * 2


def test_index_may_not_alias_the_target():
    target = torch.tensor([1, 0])
    check_raises(RuntimeError, "index_fill", IN_PLACE, target, 0, target, 0)
