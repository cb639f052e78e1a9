import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ..support import strategies as some
from ..support.compare import check, check_derivatives
from ..support.tensors import EVERY_DTYPE, is_bitwise, make

FORMATS = [
    torch.preserve_format,
    torch.contiguous_format,
    torch.channels_last,
    torch.channels_last_3d,
]
ONE_OF_EACH_WIDTH = [torch.uint8, torch.bfloat16, torch.float32, torch.int64, torch.complex128]


def permuted(tensor, *order):
    return tensor.permute(order).contiguous()


@given(some.shapes(max_dims=5), st.data())
def test_any_layout_in_any_format(shape, data):
    tensor = data.draw(some.tensors(shape, EVERY_DTYPE))
    for memory_format in FORMATS:
        check("clone", torch.clone, tensor, memory_format=memory_format, exact=is_bitwise(tensor))


@pytest.mark.parametrize("dtype", ONE_OF_EACH_WIDTH, ids=str)
def test_contiguous_and_reshape_transpose(dtype):
    check("clone", permuted, make((67, 131), dtype, "bits"), 1, 0)
    check("clone", lambda x: x.transpose(1, 2).reshape(2, -1), make((2, 9, 4, 16), dtype, "bits"))
    for channels in (2, 3, 4):
        check("clone", permuted, make((17, 23, channels), dtype, "bits"), 2, 0, 1)
        check("clone", permuted, make((channels, 17, 23), dtype, "bits"), 1, 2, 0)


def test_large(threads):
    check("clone", permuted, make((601, 503), pattern="bits"), 1, 0)
    check("clone", permuted, make((4, 224, 224, 3), torch.uint8, "bits"), 0, 3, 1, 2)


def test_gradients():
    check_derivatives("clone", permuted, make((3, 4, 5), torch.float64).requires_grad_(), 2, 0, 1)


def test_a_conjugate_view_is_resolved():
    tensor = make((3,), torch.complex64)
    assert not check("clone", lambda z: z.conj().clone(), tensor, strict=False).is_conj()
