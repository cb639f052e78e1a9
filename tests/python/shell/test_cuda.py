"""What asking for CUDA does, with a GPU or without one."""

import subprocess
import sys

import pytest
import torch

import opsift
from opsift import _library

IS_BUILT_FOR_CUDA = torch.version.cuda is not None


def has_our_kernel(operator, key):
    lines = torch._C._dispatch_dump(operator).splitlines()
    return any(line.startswith(f"{key}: ") and "plugin.cpp" in line for line in lines)


def test_cuda_is_not_taken_over_by_default():
    with opsift.enable():
        assert has_our_kernel("aten::kthvalue", "CPU")
        assert not has_our_kernel("aten::kthvalue", "CUDA")


@pytest.mark.skipif(not IS_BUILT_FOR_CUDA, reason="PyTorch has no CUDA")
def test_only_operators_with_kernels_are_taken_over():
    with opsift.enable(devices=("cuda",)):
        assert has_our_kernel("aten::kthvalue", "CUDA")
        assert not has_our_kernel("aten::kthvalue", "CPU")
        assert not has_our_kernel("aten::sort.stable", "CUDA")
    assert not has_our_kernel("aten::kthvalue", "CUDA")
    assert not any("signature" in why for op in opsift.stats().values() for why in op["fallbacks"])


@pytest.mark.skipif(not IS_BUILT_FOR_CUDA, reason="PyTorch has no CUDA")
def test_a_composite_operator_is_served_only_on_the_chosen_device():
    before = opsift.stats().get("quantile")
    with opsift.enable(devices=("cuda",), strict=True):
        assert torch.arange(5.0).quantile(0.5) == 2
    assert opsift.stats().get("quantile") == before


@pytest.mark.skipif(IS_BUILT_FOR_CUDA, reason="PyTorch has CUDA")
def test_a_pytorch_without_cuda_is_named_and_the_earlier_choice_stays():
    with opsift.enable(only="kthvalue"):
        with pytest.raises(RuntimeError, match="not built for CUDA"):
            opsift.enable(devices=("cpu", "cuda"))
        assert has_our_kernel("aten::kthvalue", "CPU")
        assert not has_our_kernel("aten::nonzero", "CPU")


def test_the_benchmark_says_that_it_needs_a_gpu():
    if (problem := _library.cuda_problem()) is None:
        pytest.skip("there is a GPU")
    command = [sys.executable, "-m", "opsift", "bench", "--device", "cuda"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "needs an NVIDIA GPU" in done.stderr
    assert problem in done.stderr
