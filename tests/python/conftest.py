"""Options that widen the operator tests.

Run them on another instruction set with OPSIFT_ISA=portable, avx2, avx512 or neon.
"""

import pytest
from hypothesis import HealthCheck, settings


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("opsift")
    group.addoption(
        "--examples", type=int, default=100, help="examples per property (default: 100)"
    )
    group.addoption(
        "--threads",
        default="1,2,7,64",
        help="thread counts for the tests on large tensors (default: 1,2,7,64)",
    )


def pytest_configure(config: pytest.Config) -> None:
    settings.register_profile(
        "opsift",
        max_examples=config.getoption("--examples"),
        # The same examples on every run, unless --hypothesis-seed asks for others.
        derandomize=config.getoption("--hypothesis-seed", None) is None,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow],
    )
    settings.load_profile("opsift")
