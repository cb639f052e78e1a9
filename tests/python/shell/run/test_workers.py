"""Every process of a program is served, and `opsift run` counts them all."""

import json

import pytest

# Among 100 equal scores opsift takes the first, and stock does not.
PRELUDE = """
    import multiprocessing, os, sys, torch

    def is_served(_=None):
        return torch.ones(100).topk(5).indices.tolist() == [0, 1, 2, 3, 4]

    def in_pool(method):
        with multiprocessing.get_context(method).Pool(1) as pool:  # which ends it by a signal
            return pool.apply(is_served)
"""

WORKERS = {
    "fork, spawn and forkserver": (
        "print(all(map(in_pool, ['fork', 'spawn', 'forkserver'])))",
        3,
    ),
    "DataLoader": (
        """
        loaders = [
            torch.utils.data.DataLoader(
                range(2), num_workers=2, collate_fn=is_served, multiprocessing_context=method
            )
            for method in ("fork", "spawn")
        ]
        print([*loaders[0], *loaders[1]] == [True] * 4)
        """,
        4,
    ),
    "joblib": (
        """
        import joblib
        print(joblib.Parallel(2)([joblib.delayed(is_served)()]) == [True])
        """,
        1,
    ),
    "os._exit and SIGKILL": (
        """
        served = is_served()  # a child must not count this call again
        for leave in lambda: os._exit(0), lambda: os.kill(os.getpid(), 9):
            if os.fork() == 0:
                is_served()
                leave()
            os.wait()
        print(served)
        """,
        3,
    ),
}


@pytest.fixture
def script(write):
    return lambda main: write(
        "script.py", f"{PRELUDE}\n    if __name__ == '__main__':\n        {main}"
    )


@pytest.fixture
def counted_by_run(command, tmp_path):
    def run(*arguments):
        result = command("run", "--json", "report.json", *arguments)
        assert result.returncode == 0, result.stderr
        assert result.stderr.count("opsift served") == 1
        report = json.loads((tmp_path / "report.json").read_text())
        return result.stdout.split(), report["operators"]["topk"]["served"], report["processes"]

    return run


@pytest.mark.parametrize("kind", WORKERS)
def test_each_worker_is_served_and_counted(script, counted_by_run, kind):
    main, workers = WORKERS[kind]
    assert counted_by_run(script(main)) == (["True"], workers, workers)


TORCHRUN = "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"


def test_each_rank_of_torchrun_is_served_and_counted(script, counted_by_run):
    main = script("sys.stdout.write(f'{is_served()} ')")
    assert counted_by_run(*TORCHRUN, main) == (["True", "True"], 2, 2)


@pytest.mark.slow
def test_torchrun_may_start_a_run_for_each_rank(script, python):
    result = python(*TORCHRUN, "-m", "opsift", "run", script("is_served()"))
    assert result.stderr.count("opsift served 1 of 1 calls") == 2


def test_children_follow_each_choice_of_their_parent(script, python):
    """The fork server starts before the first choice, and outlives them all."""
    main = """
        import opsift
        multiprocessing.set_forkserver_preload(["torch"])
        print(in_pool("forkserver"))
        with opsift.enable(strict=True):
            print(in_pool("forkserver"), in_pool("spawn"))
        print(in_pool("forkserver"))
        opsift.enable(strict=True, exclude="topk")
        print(in_pool("forkserver"))
    """
    result = python(script(main))
    assert result.stdout.split() == ["False", "True", "True", "False", "False"], result.stderr


def test_enable_reaches_another_interpreter(script, python):
    main = """
        import subprocess, opsift
        opsift.enable(only="topk", strict=True)
        child = "import script, opsift; script.is_served(); script.torch.ones(1).nonzero()"
        subprocess.run([sys.executable, "-c", child + "; print(*opsift.stats())"])
    """
    assert python(script(main)).stdout == "topk\n"


@pytest.mark.parametrize(
    ("value", "output"), [("1", "True True"), ("0", "False False"), ("", "False False")]
)
def test_the_variable_alone_decides_and_opsift_is_imported_only_if_asked(
    script, python, value, output
):
    result = python(script("print(is_served(), 'opsift' in sys.modules)"), OPSIFT_ENABLE=value)
    assert (result.stdout.strip(), result.stderr) == (output, "")


def test_torch_is_imported_even_if_the_adapter_cannot_be_built(script, python, tmp_path):
    no_adapter = {"OPSIFT_CACHE_DIR": str(tmp_path / "cache"), "CXX": "no-such-compiler"}
    result = python(script("print(is_served())"), OPSIFT_ENABLE="1", **no_adapter)
    assert (result.returncode, result.stdout) == (0, "False\n")
    assert result.stderr.startswith("opsift: this process runs on stock PyTorch")
    assert "no-such-compiler" in result.stderr
