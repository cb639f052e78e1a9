"""Our outputs have an allocator of their own, and must behave as PyTorch's do."""

import pickle

import pytest
import torch

import opsift


@pytest.fixture(params=[100, 3_000_000], ids=["small", "large"])
def expected(request):
    return torch.arange(request.param, dtype=torch.int32)


def output_like(tensor):
    with opsift.enable(strict=True):
        before = opsift.stats().get("cat", {"served": 0})["served"]
        output = torch.cat([tensor])
        assert opsift.stats()["cat"]["served"] == before + 1
    return output


def test_it_is_aligned(expected):
    assert output_like(expected).data_ptr() % 64 == 0


def test_it_can_be_resized(expected):
    output = output_like(expected).resize_(2, len(expected))
    output[1] = 7
    assert torch.equal(output[0], expected)
    output.untyped_storage().resize_(0)
    output.untyped_storage().resize_(8 * len(expected))
    assert output.fill_(1).sum() == 2 * len(expected)


def test_it_can_be_cloned_lazily(expected):
    output = output_like(expected)
    twin = output._lazy_clone()
    assert torch._C._is_cow_tensor(output)
    output.zero_()
    assert torch.equal(twin, expected)
    del output
    assert torch.equal(twin.add_(1), expected + 1)


def test_it_can_be_shared_and_pickled(expected):
    shared = output_like(expected).share_memory_()
    assert shared.is_shared()
    assert torch.equal(shared, expected)
    assert torch.equal(pickle.loads(pickle.dumps(output_like(expected))), expected)


def test_a_view_keeps_it_from_being_reused(expected):
    view = output_like(expected).numpy()
    output_like(-expected)
    assert (view == expected.numpy()).all()


def test_the_profiler_sees_it_come_and_go(expected):
    activities = [torch.profiler.ProfilerActivity.CPU]
    with torch.profiler.profile(activities=activities, profile_memory=True) as profile:
        output_like(expected)
    usage = {event.name: event.cpu_memory_usage for event in profile.events()}
    assert (usage["aten::cat"], usage["[memory]"]) == (expected.nbytes, -expected.nbytes)


def test_too_large_a_one_raises_the_error_of_pytorch():
    with pytest.raises(RuntimeError, match="DefaultCPUAllocator"):
        output_like(torch.ones(1, dtype=torch.int8).expand(2**55))
