import pytest
import torch


def pytest_generate_tests(metafunc):
    if "threads" in metafunc.fixturenames:
        counts = [int(count) for count in metafunc.config.getoption("--threads").split(",")]
        metafunc.parametrize("threads", counts, indirect=True, ids=lambda n: f"{n}-threads")


@pytest.fixture
def threads(request):
    """Runs the test once for each count in --threads."""
    before = torch.get_num_threads()
    torch.set_num_threads(request.param)
    yield
    torch.set_num_threads(before)


@pytest.fixture(autouse=True)
def repeat_warnings():
    """Otherwise the stock call would use up a once-only warning that ours should give too."""
    before = torch.is_warn_always_enabled()
    torch.set_warn_always(True)
    yield
    torch.set_warn_always(before)
