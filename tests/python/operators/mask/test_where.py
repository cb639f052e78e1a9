import pytest
import torch
from hypothesis import assume, given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_raises, with_gradients
from ..support.tensors import COMMON, EVERY_DTYPE, FLOAT8, WIDE_UNSIGNED, bool_bytes, make

MASK = torch.tensor([True, False, True])

takes_wide_unsigned = pytest.mark.skipif(torch.__version__ < "2.13", reason="2.10 refuses it")


def check_where(*args, **kwargs):
    # PyTorch 2.10 rewrites a true byte to 1.
    is_bool = any(getattr(side, "dtype", None) == torch.bool for side in args[1:])
    exact = not (is_bool and torch.__version__ < "2.13")
    return check("where", torch.where, *args, **{"exact": exact, **kwargs})


@st.composite
def operands(draw, dtypes, choices=some.tensors):
    shapes = some.broadcastable_to(draw(some.shapes()))
    condition = draw(some.tensors(draw(shapes), [torch.bool]))
    return condition, draw(choices(draw(shapes), dtypes)), draw(choices(draw(shapes), dtypes))


def of_one_dtype(dtypes):
    return st.sampled_from(dtypes).flatmap(lambda dtype: operands([dtype]))


def promotes_to_complex_bfloat16(*choices):
    """opsift has no such dtype, and so leaves these calls to stock."""
    dtypes = [torch.as_tensor(choice).dtype for choice in choices]
    return torch.bfloat16 in dtypes and any(dtype.is_complex for dtype in dtypes)


@given(of_one_dtype(EVERY_DTYPE))
def test_keeps_the_bits_it_chooses(arguments):
    check_where(*arguments)


@given(operands(COMMON + WIDE_UNSIGNED))
def test_promotes(arguments):
    _, a, b = arguments
    assume(not promotes_to_complex_bfloat16(a, b) or (a.ndim and b.ndim))
    check_where(*arguments, exact=False)


@given(operands(COMMON), some.numbers, st.booleans())
def test_number_beside_a_tensor(arguments, number, number_first):
    condition, tensor, _ = arguments
    assume(not promotes_to_complex_bfloat16(tensor, number))
    check_where(condition, *((number, tensor) if number_first else (tensor, number)), exact=False)


@given(some.tensors(dtypes=[torch.bool]), some.numbers, some.numbers)
def test_two_numbers(condition, a, b):
    check_where(condition, a, b, exact=False)


@given(of_one_dtype(COMMON), st.data())
def test_out(arguments, data):
    shape = torch.broadcast_shapes(*(tensor.shape for tensor in arguments))
    check_where(*arguments, out=data.draw(some.outs(shape, arguments[1].dtype)))


@given(operands([torch.float32, torch.float64], some.differentiable))
def test_gradients(arguments):
    check("where", with_gradients(torch.where), *arguments)


@pytest.mark.parametrize("dtype", EVERY_DTYPE, ids=str)
def test_every_dtype(dtype):
    condition = make((3, 70), torch.bool, "sparse")
    result = check_where(condition, make((3, 70), dtype, "bits"), make((70,), dtype, "special"))
    assert isinstance(result, torch.Tensor) or dtype not in COMMON


@pytest.mark.parametrize("dtype", [torch.int8, torch.bfloat16, torch.float32, torch.complex128])
def test_large(threads, dtype):
    condition, a = make((301, 503), torch.bool, "sparse"), make((301, 503), dtype, "bits")
    check_where(condition, a, make((503, 301), dtype, "bits", 1).t())
    check_where(condition[0], a, 0)


@pytest.mark.parametrize(
    ("a", "b", "dtype"),
    [
        (True, False, torch.bool),
        (1, 2, torch.int64),
        (1, 0.5, torch.float32),
        (1j, 0, torch.complex64),
        (make((3,), torch.float16), make((), torch.float64), torch.float16),
        (make((3,), torch.int8), make((), torch.float64), torch.float64),
        (make((3,), torch.int8), torch.tensor(1000), torch.int8),
        (make((3,), torch.int8), 1.5, torch.float32),
        (make((3,), torch.uint8), -1, torch.uint8),
        pytest.param(make((3,), torch.uint16), 1, torch.uint16, marks=takes_wide_unsigned),
        (make((3,), torch.float16), 1e6, torch.float16),
        (make((3,), torch.float16), 1j, torch.complex32),
        (make((3,), torch.float16), make((3,), torch.bfloat16), torch.float32),
        (make((3,), torch.uint8), make((3,), torch.int8), torch.int16),
        (make((3,), torch.int64), make((3,), torch.float16), torch.float16),
        (make((3,), torch.uint32), make((3,), torch.float32), torch.float32),
    ],
)
def test_result_dtype(a, b, dtype):
    assert check_where(MASK, a, b).dtype == dtype


def test_any_nonzero_byte_is_true():
    assert check_where(bool_bytes(255, 0, 2, 128), 1, 0).tolist() == [1, 0, 1, 1]


def test_uint8_condition_warns_as_stock_does():
    assert check_where(MASK.to(torch.uint8), make((3,)), make((1,))).shape == (3,)


@pytest.mark.parametrize("position", range(3))
def test_out_may_be_an_input(position):
    arguments = [make((100,), torch.bool, "sparse", seed) for seed in range(3)]
    check_where(*arguments, out=arguments[position])


def test_bad_arguments():
    row, buffer = make((3,)), make((4,))
    for arguments, out in [
        ((MASK.long(), row, row), {}),
        ((MASK, row, buffer), {}),
        ((MASK, make((3,), torch.uint16), make((3,), torch.int8)), {}),
        ((MASK, make((3,), FLOAT8[0]), row), {}),
        ((MASK, make((3,), torch.int8), 128), {}),
        ((MASK, row, 1e39), {}),
        ((MASK, row, row), {"out": make((3,), torch.float64)}),
        ((MASK, row, buffer[:3]), {"out": buffer[1:]}),
        ((MASK, row, row), {"out": buffer[:1].expand(3)}),
    ]:
        check_raises(RuntimeError, "where", torch.where, *arguments, **out)
