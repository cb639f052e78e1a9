import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_derivatives, check_raises
from ..support.tensors import EVERY_DTYPE, INF, NAN, bool_bytes, is_bitwise, make

SELECT, FILL, SCATTER = "masked_select", "masked_fill", "masked_scatter"
fill_, scatter_ = torch.Tensor.masked_fill_, torch.Tensor.masked_scatter_
fills = st.sampled_from([torch.masked_fill, fill_])
scatters = st.sampled_from([torch.masked_scatter, scatter_])

MASK = torch.tensor([True, False, True])


@st.composite
def maskings(draw, tensors=some.tensors, **options):
    shape = draw(some.shapes())
    own_shape = draw(some.broadcastable_to(shape)) if draw(st.integers(0, 3)) == 3 else shape
    return draw(tensors(own_shape, **options)), draw(some.masks(draw(some.broadcastable_to(shape))))


def source_for(tensor, mask, tensors=some.tensors):
    count = len(torch.masked_select(torch.zeros(tensor.shape), mask))
    shapes = st.sampled_from([(count,), (2, count // 2 + 1)])
    return shapes.flatmap(lambda shape: tensors(shape, [tensor.dtype]))


@given(maskings(), st.data())
def test_select(arguments, data):
    exact = is_bitwise(arguments[0])
    result = check(SELECT, torch.masked_select, *arguments, exact=exact)
    out = data.draw(some.outs(result.shape, result.dtype))
    check(SELECT, torch.masked_select, *arguments, out=out, exact=exact)


@given(fills, maskings(writable=True), st.one_of(some.numbers, some.tensors(())))
def test_fill(form, arguments, value):
    check(FILL, form, *arguments, value, exact=False)


@given(scatters, maskings(writable=True), st.data())
def test_scatter(form, arguments, data):
    source = data.draw(source_for(*arguments))
    check(SCATTER, form, *arguments, source, exact=is_bitwise(source))


@given(maskings(some.differentiable, dtypes=[torch.float64]), st.data())
def test_gradients(arguments, data):
    family = data.draw(st.sampled_from([SELECT, FILL, SCATTER]))
    extras = {
        SELECT: st.just(()),
        FILL: st.tuples(st.just(2.5) | some.differentiable((), [torch.float64])),
        SCATTER: st.tuples(source_for(*arguments, some.differentiable)),
    }
    check_derivatives(family, getattr(torch, family), *arguments, *data.draw(extras[family]))


def test_gradients_in_place():
    tensor, source = (make(shape, torch.float64).requires_grad_() for shape in [(2, 3), (5,)])
    check_derivatives(FILL, lambda x: fill_(x * 2, MASK, 1), tensor)
    check_derivatives(SCATTER, lambda x, y: scatter_(x * 2, MASK, y), tensor, source)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    tensor, mask = make((3, 70), dtype, "bits"), make((70,), torch.bool, "sparse")
    exact = is_bitwise(tensor)
    check(SELECT, torch.masked_select, tensor, mask, exact=exact)
    check(FILL, torch.masked_fill, tensor, mask, 1, exact=exact)
    check(SCATTER, torch.masked_scatter, tensor, mask, make((210,), dtype, "bits", 1), exact=exact)


def test_large(threads):
    tensor, mask = make((301, 503), pattern="bits"), make((301, 503), torch.bool, "sparse")
    check(SELECT, torch.masked_select, tensor, mask)
    check(FILL, fill_, tensor.t(), mask.t(), -INF)
    check(SCATTER, scatter_, tensor, mask, make((200, 200), seed=1))


def test_mask_from_an_image():
    result = check(SELECT, torch.masked_select, torch.tensor([5, 6, 7]), bool_bytes(255, 0, 255))
    assert result.tolist() == [5, 7]


def test_fill_is_no_multiplication():
    tensor = torch.tensor([NAN, 1, INF])
    assert check(FILL, torch.masked_fill, tensor, MASK, 0).tolist() == [0, 1, 0]


def test_int64_value_is_exact():
    assert check(FILL, fill_, torch.arange(3), MASK, 2**53 + 1)[0].item() == 2**53 + 1


def test_expanded_target_is_filled_with_a_warning():
    mask = torch.tensor([[True, False, False], [False, False, True]])
    assert check(FILL, fill_, torch.zeros(3).expand(2, 3), mask, 7)[0].tolist() == [7, 0, 7]


def test_target_may_be_its_own_mask():
    assert not check(FILL, lambda mask: fill_(mask, mask, False), MASK).any()


def test_bad_arguments():
    three, flags = make((3,)), torch.ones(4, dtype=torch.bool)
    for family, function, *arguments in [
        (SELECT, torch.masked_select, three, MASK.byte()),
        (SELECT, torch.masked_select, three, flags),
        (SELECT, lambda x: torch.masked_select(x, MASK, out=x), three),
        (SELECT, lambda x, out: torch.masked_select(x, MASK, out=out), three, torch.arange(2)),
        (FILL, torch.masked_fill, three, MASK.byte(), 0),
        (FILL, fill_, three, MASK[None], 0),
        (FILL, fill_, three, MASK, torch.ones(1)),
        (FILL, fill_, three.char(), torch.zeros(3, dtype=torch.bool), 128),
        (FILL, fill_, flags[:3], flags[1:], False),
        (SCATTER, scatter_, three, MASK, torch.ones(1)),
        (SCATTER, scatter_, three, MASK, three.double()),
        (SCATTER, scatter_, three, MASK.byte(), torch.ones(3)),
        (SCATTER, scatter_, three.expand(2, 3), MASK, torch.ones(4)),
    ]:
        check_raises(RuntimeError, family, function, *arguments)
